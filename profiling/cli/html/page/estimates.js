// A light run times the GPU only in bursts, so its GPU times are estimates, and a kernel that ran
// only between the bursts has none. These functions add the words that say so, and add nothing in
// any other run.
import { ratio, report } from "./data.js";

/** @typedef {import("./data.js").Estimated} Estimated */

export const hasEstimates = report.gpu_estimates !== undefined;

/** @param {string} title */
export const estimated = (title) => (hasEstimates ? `${title}, estimated` : title);

/** Such as `+/-3%`, as in the terminal. @param {number} margin @param {number} seconds */
const errorText = (margin, seconds) =>
  hasEstimates && seconds > 0 ? `+/-${Math.ceil(ratio(margin, seconds) * 100)}%` : "";

/** @param {string} text @param {string} error */
export const withError = (text, error) => (error ? `${text} ${error}` : text);

/** @param {Estimated} row @param {number} seconds The row's on the GPU, summed over the ranks. */
export function gpuErrorText({ gpu_margin_seconds = 0, untimed_calls }, seconds) {
  const error = errorText(gpu_margin_seconds, seconds);
  if (!untimed_calls) return error;
  return error ? `${error}, some not timed` : "not timed";
}

/** Its 0 seconds mean "unknown". @param {Estimated & {seconds: number}} row */
export const isUntimed = ({ untimed_calls, seconds }) => Boolean(untimed_calls) && seconds === 0;

/** A kernel that ran on the host is exact even in a light run. @param {import("./data.js").Span} span */
export const isEstimatedKernel = ({ kind, gpu_margin_seconds, untimed_calls }) =>
  kind !== "region" && (gpu_margin_seconds ?? untimed_calls) !== undefined;

/** @param {string} name @param {string} kind */
const kernelKey = (name, kind) => `${kind} ${name}`;

const estimatedKernels = new Map(
  report.kernels.filter(isEstimatedKernel).map((row) => [kernelKey(row.name, row.kind), row]),
);

/** The kernel of these slices, if its time is an estimate. @param {import("./data.js").SlicedRow} row */
export const estimatedKernelOf = ({ name, kind }) => estimatedKernels.get(kernelKey(name, kind));

/**
 * A window has fewer bursts than the run, so its margin is wider for its time. `kp report --from`
 * scales margins in the same way.
 * @param {number} margin The whole run's. @param {number} share Of the GPU time, in the window.
 */
export const marginOfWindow = (margin, share) => margin * Math.sqrt(share);

/**
 * The error of the GPU's busy time, or of its idle time, which has the same margin in seconds.
 * @param {number} seconds The mean rank's. @param {number} share As for `marginOfWindow`.
 */
export function busyErrorText(seconds, share = 1) {
  const margin = marginOfWindow(report.gpu_estimates?.busy_margin_seconds ?? 0, share);
  return errorText(margin, seconds * report.ranks);
}

/**
 * @template Row
 * @param {(row: Row) => string} textOf @returns {import("./table.js").Column<Row> | false}
 */
export const errorColumn = (textOf) =>
  hasEstimates && {
    title: "Error",
    hint: "Of the estimated GPU time, with 95% confidence",
    value(row) {
      const text = textOf(row);
      return text ? Number(text.match(/\d+/)?.[0] ?? Number.MAX_VALUE) : -1;
    },
    show: textOf,
  };

/**
 * The same column, with a dash where it would show the 0 of an unknown time.
 * @template Row
 * @param {import("./table.js").Column<Row>} column @param {(row: Row) => boolean} isUnknown
 * @returns {import("./table.js").Column<Row>}
 */
export const dashedWhere = (column, isUnknown) => ({
  ...column,
  show: (row) => (isUnknown(row) ? "–" : column.show?.(row)),
});
