// The charts that share the run's time axis: the budget, the GPU's busy time, the power, and a
// row's calls.
import { hostRows } from "./budget_bar.js";
import { chart, roundTicks } from "./chart.js";
import { hasRanks, highest, ratio, sumOf } from "./data.js";
import { estimated, estimatedKernelOf } from "./estimates.js";
import { callGroups, eachSlice, sumWithin } from "./slices.js";
import { counted, percentText, secondsText, wattsText } from "./units.js";

/** @typedef {import("./slices.js").SliceRange} SliceRange */
/** @typedef {import("./slices.js").TimeAxis} TimeAxis */
/** @typedef {import("./budget_bar.js").BudgetRow} BudgetRow */
/** @typedef {{axis: TimeAxis, select: import("./chart.js").Select}} Timeline */

/** @param {TimeAxis} axis @param {SliceRange} range */
export function periodText(axis, range) {
  const { from, to } = axis.periodOf(range);
  return `${secondsText(from)} to ${secondsText(to)}`;
}

/** @param {import("./data.js").OverTime} overTime @param {SliceRange} range */
export const budgetWithin = ({ budget }, range) =>
  hostRows((activity) => sumWithin(budget[activity] ?? [], range));

/** @param {TimeAxis} axis */
const timeTicks = ({ from, to }) => roundTicks(to, secondsText, 1e-9, from);

/**
 * Each slice is a stack of its rows' shares of it. A stack is lower where ranks have ended, or
 * were outside the region in focus.
 * @param {string} title @param {Timeline} timeline @param {(range: SliceRange) => BudgetRow[]} rowsWithin
 */
export function shareChart(title, { axis, select }, rowsWithin) {
  const colors = rowsWithin(axis.all).map((row) => row.color);
  const stacks = eachSlice(axis.all).map((slice) => {
    const { from, to } = axis.periodOf(slice);
    const rows = rowsWithin(slice);
    // Threads that are in a region at once can give it more time than the slice has.
    const full = Math.max(to - from, sumOf(rows, (row) => row.seconds));
    const shares = rows.map((row) => `${row.title} ${percentText(row.seconds / full)}`);
    const text = `${periodText(axis, slice)}: ${shares.join(" · ") || "nothing"}`;
    return { ...axis.extentOf(slice), rows, full, text };
  });
  const layers = colors.map((color, layer) => ({
    color,
    bars: stacks.map(({ from, to, rows, full }) => {
      const upToHere = rows.filter((row) => colors.indexOf(row.color) <= layer);
      return { from, to, height: sumOf(upToHere, (row) => row.seconds) / full };
    }),
  }));
  return chart({
    title,
    xTicks: timeTicks(axis),
    yTicks: [0, 50, 100].map((percent) => ({ at: percent / 100, text: `${percent}%` })),
    layers: layers.reverse(),
    stops: stacks,
    firstStop: 0,
    select,
  });
}

/** @param {number[]} watts One for each slice. @param {Timeline} timeline */
export function powerChart(watts, { axis, select }) {
  const top = highest(watts, Number) * 1.05;
  const bars = eachSlice(axis.all).map((slice) => {
    const power = sumWithin(watts, slice);
    const text = `${periodText(axis, slice)}: ${wattsText(power)}`;
    return { ...axis.extentOf(slice), height: ratio(power, top), text };
  });
  return chart({
    title: "Power over time",
    xTicks: timeTicks(axis),
    yTicks: roundTicks(top, (power) => (power > 0 ? wattsText(power) : "0 W"), 1e-3),
    layers: [{ color: "energy", bars }],
    stops: bars,
    firstStop: 0,
    select,
  });
}

/**
 * False if no call ended in the time shown.
 * @param {import("./data.js").SlicedRow} row @param {string} color @param {Timeline} timeline
 */
export function callChart(row, color, { axis, select }) {
  const groups = callGroups(row, axis).map((group) => {
    const calls = sumWithin(row.calls, group);
    const each = sumWithin(row.seconds, group) / calls;
    const basis = counted(calls, "call") + (hasRanks ? " on all ranks" : "");
    const time = `${secondsText(each)} per call`;
    const perCall = estimatedKernelOf(row) ? estimated(time) : time;
    const text = `${periodText(axis, group)}: ${perCall}, in ${basis}`;
    return { ...axis.extentOf(group), each, text };
  });
  if (groups.length === 0) return false;
  const top = highest(groups, (group) => group.each).each * 1.05;
  return chart({
    title: "Time per call",
    xTicks: timeTicks(axis),
    yTicks: roundTicks(top, secondsText, 1e-9),
    layers: [{ color, bars: groups.map((group) => ({ ...group, height: ratio(group.each, top) })) }],
    stops: groups,
    firstStop: 0,
    select,
  });
}
