// Kernels as points between the GPU's two limits: the closer to the top or to the right edge, the
// less a kernel can gain without doing less work.
import { tickMark } from "./chart.js";
import { highest, perRank, ratio, shortName } from "./data.js";
import { button, cssPercent, element, fill, svgElement } from "./dom.js";
import { labelRectangle, placeLabels } from "./point_labels.js";
import { isPrinting, redrawForPrint } from "./printing.js";
import { secondsText, wholePercentText } from "./units.js";

/** @typedef {import("./data.js").Span & {limits: import("./data.js").LimitFigures}} PlottedKernel */
/** @typedef {import("./point_labels.js").Rectangle} Rectangle */

/** In rem, as are the next three lengths. On paper the plot has its full width. */
const limitsPlotSize = { width: 44, height: 20 };
const pointRadius = { least: 0.25, most: 0.875 };
/** Of the labels' fixed-width font. */
const labelLetterWidth = 0.46;
const zoneNameWidth = 6.25;
const mostLabelLetters = 36;

/** Names tend to differ at their ends, so the start goes. @param {string} name @param {number} most */
function endOfName(name, most) {
  const letters = [...name];
  return letters.length > most ? `…${letters.slice(1 - most).join("")}` : name;
}

/** @param {PlottedKernel} kernel */
const pointText = ({ name, seconds, limits }) =>
  `${shortName(name)}: memory ${wholePercentText(limits.memory_share)} · ` +
  `compute ${wholePercentText(limits.compute_share)} · ${secondsText(perRank(seconds))}`;

/** @param {string} className @param {number[]} ends Two places, as fractions from the lower left. */
const plotLine = (className, [x1, y1, x2, y2]) =>
  svgElement("line", {
    class: className,
    x1: String(x1),
    y1: String(1 - y1),
    x2: String(x2),
    y2: String(1 - y2),
  });

class LimitsPlot {
  readout = element("figcaption", { class: "readout" });
  plot = element("div", { class: "plot", role: "group", "aria-label": "Kernels by their limits" });
  labels = element("div", { "aria-hidden": "true" });
  leaders = svgElement("g", {});

  /** @param {PlottedKernel[]} kernels @param {(kernel: PlottedKernel) => void} choose */
  constructor(kernels, choose) {
    this.kernels = kernels;
    this.choose = choose;
    this.binding = kernels[0].limits.binding_share;
    this.longest = highest(kernels, (kernel) => kernel.seconds).seconds;
  }

  /** The area is for the time. @param {PlottedKernel} kernel */
  radiusOf({ seconds }) {
    return Math.max(pointRadius.least, pointRadius.most * Math.sqrt(ratio(seconds, this.longest)));
  }

  /** @param {PlottedKernel} kernel */
  describe(kernel) {
    this.readout.textContent = pointText(kernel);
  }

  /** A point or its label. @param {string} className @param {string} text @param {PlottedKernel} kernel */
  buttonFor(className, text, kernel) {
    const made = button(className, text, () => this.choose(kernel));
    for (const type of ["pointermove", "focus"])
      made.addEventListener(type, () => this.describe(kernel));
    return made;
  }

  /** @param {PlottedKernel} kernel */
  pointOf(kernel) {
    const point = this.buttonFor(`point bound-by-${kernel.limits.verdict}`, "", kernel);
    point.setAttribute("aria-label", pointText(kernel));
    point.style.left = cssPercent(kernel.limits.compute_share);
    point.style.bottom = cssPercent(kernel.limits.memory_share);
    point.style.width = `${2 * this.radiusOf(kernel)}rem`;
    return point;
  }

  widthInRem() {
    const pixelsPerRem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    return (!isPrinting && this.plot.clientWidth / pixelsPerRem) || limitsPlotSize.width;
  }

  /** @param {HTMLElement} label @param {Rectangle} place @param {number} width The plot's. */
  putLabel(label, { left, right, bottom }, width) {
    label.style.left = cssPercent(left / width);
    label.style.bottom = `${bottom}rem`;
    label.style.maxWidth = `${right - left}rem`;
    this.labels.append(label);
  }

  /** Returns the places that they take. @param {number} width */
  drawZoneNames(width) {
    const line = this.binding * limitsPlotSize.height;
    const zones = [
      { name: "Memory-bound", left: 0.25, middle: line + 0.75 },
      { name: "Neither", left: 0.25, middle: line - 0.75 },
      { name: "Compute-bound", left: width - zoneNameWidth, middle: line - 0.75 },
    ];
    return zones.map(({ name, left, middle }) => {
      const place = labelRectangle(left, middle, zoneNameWidth);
      this.putLabel(element("span", { class: "zone" }, name), place, width);
      return place;
    });
  }

  drawLabels() {
    const [width, { height }] = [this.widthInRem(), limitsPlotSize];
    const letters = Math.min(mostLabelLetters, Math.floor((0.5 * width) / labelLetterWidth));
    const points = this.kernels.map((kernel) => {
      const text = endOfName(shortName(kernel.name), letters);
      const [x, y] = [kernel.limits.compute_share * width, kernel.limits.memory_share * height];
      const labelWidth = text.length * labelLetterWidth;
      return { kernel, text, x, y, radius: this.radiusOf(kernel), labelWidth };
    });
    fill(this.labels);
    fill(this.leaders);
    placeLabels(points, { width, height }, this.drawZoneNames(width)).forEach((place, index) => {
      if (!place) return;
      const { kernel, text, x, y } = points[index];
      const label = this.buttonFor("point-label", text, kernel);
      label.tabIndex = -1;
      this.putLabel(label, place, width);
      const endX = Math.max(place.left, Math.min(place.right, x));
      const endY = (place.bottom + place.top) / 2;
      this.leaders.append(plotLine("leader", [x / width, y / height, endX / width, endY / height]));
    });
  }

  content() {
    const { binding, plot } = this;
    const drawing = svgElement("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
    drawing.append(
      plotLine("divider", [0, binding, binding, binding]),
      plotLine("divider", [binding, 0, binding, binding]),
      plotLine("divider", [binding, binding, 1, 1]),
      this.leaders,
    );
    const ticks = [0, 0.2, 0.4, 0.6, 0.8, 1].map((at) => ({ at, text: wholePercentText(at) }));
    fill(
      plot,
      ...ticks.map((tick) => tickMark(tick, "bottom")),
      ...ticks.map((tick) => tickMark(tick, "left")),
      element("span", { class: "axis-title upright" }, "Memory, share of peak"),
      element("span", { class: "axis-title" }, "Compute, share of peak"),
      drawing,
      this.labels,
      ...this.kernels.map((kernel) => this.pointOf(kernel)),
    );
    plot.style.maxWidth = `${limitsPlotSize.width}rem`;
    plot.style.height = `${limitsPlotSize.height}rem`;
    new ResizeObserver(() => this.drawLabels()).observe(plot);
    redrawForPrint("gpu-limits.plot", () => this.drawLabels());
    this.describe(this.kernels[0]);
    return element("figure", { class: "chart limits" }, this.readout, plot);
  }
}

/**
 * @param {PlottedKernel[]} kernels At least one. The longest first, so that none hides a smaller one.
 * @param {(kernel: PlottedKernel) => void} choose What a click on a point or its label does.
 */
export const limitsPlot = (kernels, choose) => new LimitsPlot(kernels, choose).content();
