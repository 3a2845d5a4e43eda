// Totals hide a slow start-up, or steps that get dearer. This part draws the run along its time,
// and lets the reader select a window of it.
import { colorOfKind, hasRanks, report, shortName, whole } from "./data.js";
import { button, cssPercent, element, fill, legend } from "./dom.js";
import { measuredHardware } from "./energy.js";
import { estimated, estimatedKernelOf, isUntimed } from "./estimates.js";
import { windowContent } from "./selected_window.js";
import { callGroups, sumWithin, TimeAxis } from "./slices.js";
import { budgetWithin, callChart, periodText, powerChart, shareChart } from "./time_charts.js";
import { secondsText } from "./units.js";
import { ViewState } from "./view_state.js";

/** @typedef {import("./data.js").SlicedRow} SlicedRow */
/** @typedef {import("./slices.js").SliceRange} SliceRange */

class RunOverTime {
  selection = new ViewState("over-time.selection", () => this.show(this.rangeInAddress()));
  chosenRow = new ViewState("over-time.chart", () => this.drawRow());
  /** @type {SliceRange | undefined} During a drag, this is ahead of the address. */
  range;
  charts = element("div", { class: "time-charts" });
  rowChoice = element("select", { id: "row-over-time" });
  rowChart = element("div");
  status = element("strong", { role: "status" });
  clear = button("action", "Clear selection", () => this.select(undefined));
  figures = element("div");

  /** @param {import("./data.js").OverTime} overTime */
  constructor(overTime) {
    this.overTime = overTime;
    this.axis = new TimeAxis(overTime);
    /** @type {import("./time_charts.js").Timeline} */
    this.timeline = {
      axis: this.axis,
      select: (extent) => this.show(extent && this.axis.rangeOf(extent)),
    };
    // A whole drag is one step for Back, so the address follows only at its end.
    for (const type of ["lostpointercapture", "keyup"])
      this.charts.addEventListener(type, () => this.select(this.range));
  }

  /** @param {SliceRange | undefined} range */
  select(range) {
    const slices = range ? `${range.first}_${range.end}` : "";
    if (slices !== this.selection.text("slices")) this.selection.change({ slices });
    else if (range !== this.range) this.show(range);
  }

  /** @returns {SliceRange | undefined} */
  rangeInAddress() {
    const [first, end] = this.selection.indices("slices", this.axis.all.end + 1);
    return first >= this.axis.all.first && first < end ? { first, end } : undefined;
  }

  /** A finding does not give its subject's kind. @param {string} name @param {string} [kind] */
  rowNamed(name, kind) {
    return this.overTime.rows.find((row) => row.name === name && row.kind === (kind ?? row.kind));
  }

  /** One that slows down or, failing that, the longest kernel or region with calls to compare. */
  firstRow() {
    const { rows } = this.overTime;
    const slowdown = report.findings.find((finding) => finding.id === "slowdown");
    const slowing = slowdown && this.rowNamed(slowdown.subject);
    const repeated = rows.find(
      (row) => row.kind !== "mpi" && callGroups(row, this.axis).length > 2,
    );
    return slowing ?? repeated ?? rows[0];
  }

  drawRow() {
    const { rows } = this.overTime;
    const row = rows[this.chosenRow.index("row", rows.length) ?? -1] ?? this.firstRow();
    if (!row) return;
    this.rowChoice.selectedIndex = rows.indexOf(row);
    const kernel = estimatedKernelOf(row);
    const isUnknown = kernel && isUntimed(kernel);
    const drawn = !isUnknown && callChart(row, colorOfKind(row.kind), this.timeline);
    const reason = isUnknown ? "Not timed: no burst saw it." : "None of its calls has ended.";
    fill(this.rowChart, drawn || element("p", { class: "note" }, reason));
  }

  /** Takes the reader to the row's chart from elsewhere on the page. @param {SlicedRow} row */
  leadTo(row) {
    this.chosenRow.change({ row: this.overTime.rows.indexOf(row) });
    this.rowChoice.focus({ preventScroll: true });
    this.rowChart.scrollIntoView({ block: "center" });
  }

  /** @param {SliceRange | undefined} range */
  show(range) {
    this.range = range;
    this.charts.classList.toggle("has-selection", Boolean(range));
    this.clear.setAttribute("aria-disabled", String(!range));
    this.status.textContent = range ? `Selected: ${periodText(this.axis, range)}` : "No selection";
    if (!range) return fill(this.figures);
    const { from, to } = this.axis.extentOf(range);
    this.charts.style.setProperty("--selection-left", cssPercent(from));
    this.charts.style.setProperty("--selection-width", cssPercent(to - from));
    fill(this.figures, ...windowContent(this.overTime, range, (row) => this.leadTo(row)));
  }

  hostContent() {
    /** @param {SliceRange} range */
    const rowsWithin = (range) => budgetWithin(this.overTime, range);
    const colors = legend(rowsWithin(this.axis.all).map((row) => [row.color, row.title]));
    return [
      element("div", { class: "toolbar" }, element("h3", {}, "On the host"), colors),
      shareChart("Budget over time", this.timeline, rowsWithin),
    ];
  }

  gpuContent() {
    const busy = this.overTime.gpu_busy;
    if (!busy) return [];
    const drawn = shareChart("GPU busy over time", this.timeline, (range) => [
      { title: "Busy", color: "kernel", seconds: sumWithin(busy, range) },
    ]);
    return [element("h3", {}, estimated("GPU busy")), drawn];
  }

  powerContent() {
    const { energy } = report;
    if (!energy?.watts_by_slice.length) return [];
    return [
      element("h3", {}, "Power ", element("small", {}, measuredHardware(energy))),
      powerChart(energy.watts_by_slice, this.timeline),
    ];
  }

  rowContent() {
    const { rows } = this.overTime;
    if (rows.length === 0) return [];
    const options = rows.map((row) =>
      element("option", {}, `${shortName(row.name)} (${row.kind})`),
    );
    fill(this.rowChoice, ...options);
    this.rowChoice.addEventListener("change", () => {
      this.chosenRow.change({ row: this.rowChoice.selectedIndex });
    });
    this.drawRow();
    const label = element("label", { for: this.rowChoice.id }, "Mean call of");
    const toolbar = element("div", { class: "toolbar" }, element("h3", {}, label), this.rowChoice);
    return [toolbar, this.rowChart];
  }

  /** The selection's figures come last, so that the charts hold still during a drag. */
  content() {
    const charts = [this.hostContent(), this.gpuContent(), this.powerContent(), this.rowContent()];
    fill(this.charts, ...charts.flat());
    this.show(this.rangeInAddress());
    const toolbar = element("div", { class: "toolbar" }, this.status, this.clear);
    return [this.charts, element("div", { class: "selected-window" }, toolbar, this.figures)];
  }
}

const runOverTime = report.over_time && new RunOverTime(report.over_time);

/**
 * A button that leads to a row's time per call, if that row has slices.
 * @param {string} name @param {string} [kind]
 */
export function overTimeLink(name, kind) {
  const row = runOverTime?.rowNamed(name, kind);
  return row && button("link", "Show over time", () => runOverTime?.leadTo(row));
}

/** @returns {import("./dom.js").Part | false} */
export function overTimePart() {
  if (!runOverTime || runOverTime.axis.to <= runOverTime.axis.from) return false;
  const slices = `slices of ${secondsText(runOverTime.axis.sliceSeconds)}`;
  return {
    id: "over-time",
    title: "Over time",
    note: `The ${whole} in ${slices}${hasRanks ? ", on the mean rank" : ""}.`,
    hint: "Drag across a chart to select a window, or use Shift and the arrow keys.",
    content: runOverTime.content(),
  };
}
