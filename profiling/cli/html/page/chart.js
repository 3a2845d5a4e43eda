// The frame of every chart: axes, and a cursor that reads out values for pointer and keyboard.
// Places are fractions of the plot from its lower left, so a chart need not know its size.
import { cssPercent, element, svgElement } from "./dom.js";

/**
 * @typedef {{at: number, text: string}} Tick
 * @typedef {{from: number, to: number}} Extent
 * @typedef {Extent & {height: number}} Bar
 * @typedef {object} Chart
 * @property {string} title
 * @property {Tick[]} xTicks
 * @property {Tick[]} yTicks
 * @property {{color: string, bars: Bar[]}[]} layers Back to front.
 * @property {(Extent & {text: string})[]} stops What the cursor can rest on, from left to right.
 * @property {number} firstStop
 */

/**
 * Ticks at round whole multiples of `unit`, from 0 to at most `end`.
 * @param {number} end @param {(value: number) => string} text
 * @returns {Tick[]}
 */
export function roundTicks(end, text, unit = 1) {
  const least = Math.max(1, end / unit / 5);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power * unit;
  return Array.from({ length: Math.floor(end / step + 1e-9) + 1 }, (_, index) => ({
    at: index && (index * step) / end,
    text: text(index * step),
  }));
}

/**
 * One path for all bars keeps the number of elements the same for any data.
 * @param {Chart["layers"][number]} layer
 */
function barsPath({ color, bars }) {
  const outlines = bars.map(({ from, to, height }) => `M${from} 1V${1 - height}H${to}V1Z`);
  return svgElement("path", { class: color, d: outlines.join("") });
}

/** @param {Tick} tick @param {"left" | "bottom"} side */
function tickMark({ at, text }, side) {
  const round = text.replace(/\.0+ /, " ");
  const mark = element("div", { class: `tick from-${side}` }, element("span", {}, round));
  mark.style[side] = cssPercent(at);
  return mark;
}

/** @param {Chart} options */
export function chart({ title, xTicks, yTicks, layers, stops, firstStop }) {
  const drawing = svgElement("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  drawing.append(...layers.map(barsPath));
  const cursor = element("div", { class: "cursor" });
  const readout = element("figcaption", { class: "readout" });
  const plot = element(
    "div",
    { class: "plot", tabindex: "0", role: "slider", "aria-label": title, "aria-valuemin": "0" },
    ...yTicks.map((tick) => tickMark(tick, "bottom")),
    ...xTicks.map((tick) => tickMark(tick, "left")),
    cursor,
    drawing,
  );
  plot.setAttribute("aria-valuemax", String(stops.length - 1));

  let current = firstStop;
  /** @param {number} index */
  function moveTo(index) {
    current = Math.max(0, Math.min(stops.length - 1, index));
    const { from, to, text } = stops[current];
    cursor.style.left = cssPercent(from);
    cursor.style.width = cssPercent(to - from);
    readout.textContent = text;
    plot.setAttribute("aria-valuenow", String(current));
    plot.setAttribute("aria-valuetext", text);
  }
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    const at = (event.clientX - box.left) / box.width;
    moveTo(stops.filter((stop) => stop.from <= at).length - 1);
  });
  plot.addEventListener("pointerleave", () => moveTo(firstStop));
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    moveTo(current + step);
  });
  moveTo(firstStop);
  return element("figure", { class: "chart" }, readout, plot);
}
