// The frame of every chart: axes, and a cursor that reads out values for pointer and keyboard.
// Places are fractions of the plot from its lower left, so a chart need not know its size.
import { ratio } from "./data.js";
import { cssPercent, element, svgElement } from "./dom.js";

/**
 * @typedef {{at: number, text: string}} Tick
 * @typedef {{from: number, to: number}} Extent
 * @typedef {Extent & {height: number}} Bar
 * @typedef {(extent: Extent | undefined) => void} Select Nothing clears the selection.
 * @typedef {object} Chart
 * @property {string} title
 * @property {Tick[]} xTicks
 * @property {Tick[]} yTicks
 * @property {{color: string, bars: Bar[]}[]} layers Back to front.
 * @property {(Extent & {text: string})[]} stops What the cursor can rest on, from left to right.
 * @property {number} firstStop
 * @property {boolean} [hasSteps] A stop's text is of the instant at which it starts, so the cursor's
 *   line stands there and not in the middle.
 * @property {Select} [select] Told what a drag, or Shift with an arrow key, selects. The plot marks
 *   the selection that an ancestor's style gives it, so several charts can share one.
 */

/** A click or a tap only reads a value, even if the hand is not quite still. */
const leastDragPixels = 4;

/**
 * Ticks at round whole multiples of `unit`, from `start` to at most `end`.
 * @param {number} end @param {(value: number) => string} text
 * @returns {Tick[]}
 */
export function roundTicks(end, text, unit = 1, start = 0) {
  const least = Math.max(1, (end - start) / unit / 5);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power * unit;
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step + 1e-9) + 1 - first }, (_, index) => {
    const value = (first + index) * step;
    return { at: ratio(value - start, end - start), text: text(value) };
  });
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
export function tickMark({ at, text }, side) {
  const round = text.replace(/\.0+ /, " ");
  const mark = element("div", { class: `tick from-${side}` }, element("span", {}, round));
  mark.style[side] = cssPercent(at);
  return mark;
}

/** @param {Element} plot @param {PointerEvent} event */
function fractionAt(plot, { clientX }) {
  const box = plot.getBoundingClientRect();
  return Math.max(0, Math.min(1, (clientX - box.left) / box.width));
}

/** @param {HTMLElement} plot @param {Select} select */
function selectByDrag(plot, select) {
  /** @type {PointerEvent | undefined} */
  let press;
  let isDragging = false;
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    [press, isDragging] = [event, false];
    plot.setPointerCapture(event.pointerId);
  });
  plot.addEventListener("pointermove", (event) => {
    if (press?.pointerId !== event.pointerId || !plot.hasPointerCapture(event.pointerId)) return;
    // A finger that moves up or down is about to scroll the page.
    const least = Math.max(leastDragPixels, Math.abs(event.clientY - press.clientY));
    isDragging ||= Math.abs(event.clientX - press.clientX) >= least;
    const ends = [fractionAt(plot, press), fractionAt(plot, event)];
    if (isDragging) select({ from: Math.min(...ends), to: Math.max(...ends) });
  });
}

/** @param {Chart} options */
export function chart({ title, xTicks, yTicks, layers, stops, firstStop, hasSteps, select }) {
  const drawing = svgElement("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  drawing.append(...layers.map(barsPath));
  const cursor = element("div", { class: "cursor" });
  cursor.style.setProperty("--line-at", hasSteps ? "0" : "50%");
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
  if (select) {
    plot.append(element("div", { class: "selection" }));
    selectByDrag(plot, select);
  }

  let current = firstStop;
  /** @type {number | undefined} The stop at which a selection by keyboard began. */
  let anchor;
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
    const at = fractionAt(plot, event);
    anchor = undefined;
    moveTo(stops.filter((stop) => stop.from <= at).length - 1);
  });
  plot.addEventListener("pointerleave", () => moveTo(firstStop));
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      anchor = undefined;
      select?.(undefined);
    }
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    anchor = event.shiftKey ? (anchor ?? current) : undefined;
    moveTo(current + step);
    if (anchor === undefined) return;
    const [first, last] = [Math.min(anchor, current), Math.max(anchor, current)];
    select?.({ from: stops[first].from, to: stops[last].to });
  });
  moveTo(firstStop);
  return element("figure", { class: "chart" }, readout, plot);
}
