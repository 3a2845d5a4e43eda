// The run in slices of equal length: where each lies in time, and sums over some of them.
import { report, sumOf } from "./data.js";

/** @typedef {import("./data.js").OverTime} OverTime */
/** @typedef {import("./data.js").SlicedRow} SlicedRow */
/** @typedef {{first: number, end: number}} SliceRange From slice `first` up to, not with, `end`. */

/** Keeps a time per call within about an eighth of the truth. See `callGroups`. */
const leastInGroup = 8;

/** @param {number[]} amounts One for each slice. @param {SliceRange} range */
export const sumWithin = (amounts, { first, end }) => sumOf(amounts.slice(first, end), Number);

/** @param {SliceRange} range @returns {SliceRange[]} */
export const eachSlice = ({ first, end }) =>
  Array.from({ length: end - first }, (_, index) => ({
    first: first + index,
    end: first + index + 1,
  }));

/** The time that the page covers, which is a window's if the report was cut to one. */
export class TimeAxis {
  /** @param {OverTime} overTime */
  constructor({ slice_seconds, budget }) {
    this.sliceSeconds = slice_seconds;
    // Under a focus the report's time is the region's, which does not say when the run ended.
    const stated = report.window?.to ?? (report.focus ? Infinity : report.rank_seconds.max);
    this.from = report.window?.from ?? 0;
    this.to = Math.min(stated, (budget.host?.length ?? 0) * slice_seconds);
    /** @type {SliceRange} */
    this.all = {
      first: Math.floor(this.from / slice_seconds),
      end: Math.ceil(this.to / slice_seconds),
    };
  }

  /** In seconds. The last slice is partial. @param {SliceRange} range */
  periodOf({ first, end }) {
    return { from: first * this.sliceSeconds, to: Math.min(this.to, end * this.sliceSeconds) };
  }

  /** In fractions of a chart's width. @param {SliceRange} range */
  extentOf(range) {
    const { from, to } = this.periodOf(range);
    const length = this.to - this.from;
    return { from: (from - this.from) / length, to: (to - this.from) / length };
  }

  /**
   * The slices that an extent touches, and at least one.
   * @param {import("./chart.js").Extent} extent @returns {SliceRange}
   */
  rangeOf({ from, to }) {
    const roundingError = 1e-9;
    /** @param {number} at */
    const inSlices = (at) => (this.from + at * (this.to - this.from)) / this.sliceSeconds;
    const first = Math.min(this.all.end - 1, Math.floor(inSlices(from) + roundingError));
    return { first, end: Math.max(first + 1, Math.ceil(inSlices(to) - roundingError)) };
  }
}

/**
 * The stretches of neighbouring slices in which a row ran. No call crosses their ends.
 * @param {SlicedRow} row @param {SliceRange} range
 */
function busyStretches({ calls, seconds }, range) {
  /** @type {SliceRange[]} */
  const stretches = [];
  for (const slice of eachSlice(range)) {
    if (calls[slice.first] === 0 && seconds[slice.first] === 0) continue;
    const last = stretches.at(-1);
    if (last?.end === slice.first) last.end = slice.end;
    else stretches.push(slice);
  }
  return stretches;
}

/**
 * A call counts in the slice in which it ends, but its time in every slice that it covers, so one
 * slice's time over its calls can be far off. This joins slices until what crosses a group's ends
 * matters little: until it has many calls, or many slices' worth of time.
 * @param {SlicedRow} row @param {TimeAxis} axis @returns {SliceRange[]}
 */
export function callGroups(row, axis) {
  /** @param {SliceRange} group */
  function isEnough(group) {
    const calls = sumWithin(row.calls, group) / report.ranks;
    const slices = sumWithin(row.seconds, group) / report.ranks / axis.sliceSeconds;
    return calls >= leastInGroup || (calls >= 1 && slices >= leastInGroup);
  }
  return busyStretches(row, axis.all).flatMap((stretch) => {
    const groups = [];
    let { first } = stretch;
    for (let end = first + 1; end < stretch.end; ++end) {
      if (!isEnough({ first, end }) || !isEnough({ first: end, end: stretch.end })) continue;
      groups.push({ first, end });
      first = end;
    }
    groups.push({ first, end: stretch.end });
    return groups.filter((group) => sumWithin(row.calls, group) > 0);
  });
}
