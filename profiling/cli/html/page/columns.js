// The kinds of column that tables share. With several ranks, a title says how they were combined.
import { hasRanks, perRank, report, searchableName, shareOfRun, whole } from "./data.js";
import { cssPercent, element, nameLabel } from "./dom.js";
import { bytesText, countText, numberText, percentText, secondsText } from "./units.js";

/** @template Row @typedef {import("./table.js").Column<Row>} Column */

/**
 * @template {{name: string}} Row
 * @param {string} title @returns {Column<Row>}
 */
export const nameColumn = (title) => ({
  title,
  value: (row) => searchableName(row.name),
  show: (row) => nameLabel(row.name),
});

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} value @param {(value: number) => string} text
 * @param {string} [hint] @returns {Column<Row>}
 */
export const numberColumn = (title, value, text, hint) => ({
  title,
  value,
  show: (row) => text(value(row)),
  hint,
});

/**
 * A count, or bytes, summed over the ranks.
 * @template Row
 * @param {string} title @param {(row: Row) => number} value @param {string} [hint]
 */
export const totalColumn = (title, value, text = countText, hint = undefined) =>
  numberColumn(hasRanks ? `${title}, all ranks` : title, value, text, hint);

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} seconds A sum over the ranks.
 * @returns {Column<Row>}
 */
export const timeColumn = (title, seconds) =>
  numberColumn(
    hasRanks ? `${title}, mean rank` : title,
    (row) => perRank(seconds(row)),
    secondsText,
  );

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} share @returns {Column<Row>}
 */
export const shareColumn = (title, share) => ({
  title,
  value: share,
  show(row) {
    const meter = element("span", { class: "meter" });
    meter.style.setProperty("--share", cssPercent(Math.min(1, share(row))));
    return element("span", { class: "share" }, meter, percentText(share(row)));
  },
});

/** @type {Column<{seconds: number}>[]} */
export const runTimeColumns = [
  timeColumn("Time", (row) => row.seconds),
  shareColumn(`Share of ${whole}`, (row) => shareOfRun(perRank(row.seconds))),
];

/** @type {Column<import("./data.js").Timed>} */
export const callsColumn = totalColumn("Calls", (row) => row.calls);

/** @typedef {import("./data.js").Measured} Measured */
/** @typedef {import("./data.js").Metric} Metric */

/**
 * The figure of `row` as the page shows it, or undefined. An id can be any text, such as "toString".
 * @param {Measured} row @param {Metric} metric
 */
export function metricValue({ metrics = {} }, { id, unit, merge }) {
  if (!Object.keys(metrics).includes(id)) return undefined;
  return unit === "seconds" && merge !== "max" ? perRank(metrics[id]) : metrics[id];
}

/** @param {number | undefined} amount @param {Metric} metric */
export function metricText(amount, { unit }) {
  if (amount === undefined) return "–";
  if (unit === "seconds") return secondsText(amount);
  if (unit === "bytes") return bytesText(amount);
  return numberText(amount) + (unit === "count" ? "" : ` ${unit}`);
}

/** @param {Metric} metric */
export function metricTitle({ title, unit, merge }) {
  if (merge === "max") return `${title}, highest`;
  return hasRanks ? `${title}, ${unit === "seconds" ? "mean rank" : "all ranks"}` : title;
}

/**
 * A column for each metric that any of `rows` has. A row without it sorts below all others.
 * @param {Measured[]} rows @returns {Column<Measured>[]}
 */
export const metricColumns = (rows) =>
  report.metrics
    .filter((metric) => rows.some((row) => metricValue(row, metric) !== undefined))
    .map((metric) => ({
      title: metricTitle(metric),
      value: (row) => metricValue(row, metric) ?? -1,
      show: (row) => metricText(metricValue(row, metric), metric),
    }));
