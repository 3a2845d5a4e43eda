// The figures of the window that the reader has selected. The page has only the budget and the
// longest rows by slice, so it points to `kp report` for the rest.
import { budgetBar } from "./budget_bar.js";
import { shareColumn, timeColumn, totalColumn } from "./columns.js";
import { perRank, ratio, report, searchableName, shortName, sumOf, whole } from "./data.js";
import { button, element } from "./dom.js";
import {
  busyErrorText,
  dashedWhere,
  errorColumn,
  estimated,
  estimatedKernelOf,
  gpuErrorText,
  isUntimed,
  marginOfWindow,
} from "./estimates.js";
import { shellQuoted } from "./run.js";
import { sumWithin } from "./slices.js";
import { table } from "./table.js";
import { budgetWithin } from "./time_charts.js";
import { secondsText } from "./units.js";

/** @typedef {import("./data.js").OverTime} OverTime */
/** @typedef {import("./data.js").SlicedRow} SlicedRow */
/** @typedef {import("./slices.js").SliceRange} SliceRange */
/** @typedef {import("./data.js").Timed & {row: SlicedRow}} RowInWindow */

const windowRowsPerPage = 8;

/**
 * The ends of slices are exact in decimal, so `kp report` cuts at the same ones.
 * @param {OverTime} overTime @param {SliceRange} range
 */
function windowCommand({ slice_seconds }, { first, end }) {
  const focus = report.focus && ` --focus ${shellQuoted(report.focus)}`;
  return `kp report --from ${first * slice_seconds} --to ${end * slice_seconds}${focus}`;
}

/** @param {RowInWindow} inWindow */
function isUntimedInWindow({ row, seconds }) {
  const kernel = estimatedKernelOf(row);
  return kernel !== undefined && isUntimed({ ...kernel, seconds });
}

/** @param {RowInWindow} inWindow */
function windowErrorText({ row, seconds }) {
  const kernel = estimatedKernelOf(row);
  if (!kernel) return "";
  const margin = marginOfWindow(kernel.gpu_margin_seconds ?? 0, ratio(seconds, kernel.seconds));
  return gpuErrorText({ ...kernel, gpu_margin_seconds: margin }, seconds);
}

/**
 * @param {string} title @param {(row: RowInWindow) => import("./data.js").Timed} timedOf
 * @returns {import("./table.js").Column<RowInWindow>}
 */
function perCallColumn(title, timedOf) {
  /** @param {RowInWindow} row */
  function value(row) {
    const { calls, seconds } = timedOf(row);
    return calls > 0 && !isUntimedInWindow(row) ? seconds / calls : -1;
  }
  return { title, value, show: (row) => (value(row) < 0 ? "–" : secondsText(value(row))) };
}

/** @param {RowInWindow[]} rows @param {number} seconds @param {(row: SlicedRow) => void} choose */
const windowTable = (rows, seconds, choose) =>
  table({
    key: "over-time.rows",
    noun: "rows in the selection",
    rows,
    pageSize: windowRowsPerPage,
    columns: [
      {
        title: "Kernel, region or MPI call",
        value: ({ row }) => searchableName(row.name),
        show: ({ row }) => button("link name", shortName(row.name), () => choose(row)),
      },
      dashedWhere(
        timeColumn("Time", (row) => row.seconds),
        isUntimedInWindow,
      ),
      errorColumn(windowErrorText),
      dashedWhere(
        shareColumn("Share of selection", (row) => ratio(perRank(row.seconds), seconds)),
        isUntimedInWindow,
      ),
      totalColumn("Calls", (row) => row.calls, undefined, "Those that ended in the selection"),
      perCallColumn("Mean call", (row) => row),
      perCallColumn(`Mean call, whole ${whole}`, ({ row }) => ({
        calls: sumOf(row.calls, Number),
        seconds: sumOf(row.seconds, Number),
      })),
      { title: "Kind", value: ({ row }) => row.kind },
    ],
  });

/** @param {number} busy @param {number} idle */
function windowGpuBar(busy, idle) {
  const share = ratio(busy, report.in_kernels.mean);
  return budgetBar(estimated("On the GPU"), [
    { title: "Busy", color: "kernel", seconds: busy, error: busyErrorText(busy, share) },
    { title: "Idle", color: "neutral", seconds: idle, error: busyErrorText(idle, share) },
  ]);
}

/**
 * @param {OverTime} overTime @param {SliceRange} range
 * @param {(row: SlicedRow) => void} choose What a click on a row's name does.
 */
export function windowContent(overTime, range, choose) {
  const budget = budgetWithin(overTime, range);
  const seconds = sumOf(budget, (row) => row.seconds);
  const busy = overTime.gpu_busy && sumWithin(overTime.gpu_busy, range);
  const rows = overTime.rows
    .map((row) => ({
      row,
      calls: sumWithin(row.calls, range),
      seconds: sumWithin(row.seconds, range),
    }))
    .filter((row) => row.calls > 0 || row.seconds > 0);
  return [
    element(
      "p",
      { class: "note" },
      `Only this box shows the selection. The rest of the page is still the whole ${whole}. `,
      "For a full report of the selection, give the run's files to ",
      element("code", {}, windowCommand(overTime, range)),
    ),
    seconds > 0 && budgetBar("On the host", budget),
    busy !== null && windowGpuBar(busy, seconds - busy),
    rows.length > 0 && windowTable(rows, seconds, choose),
  ];
}
