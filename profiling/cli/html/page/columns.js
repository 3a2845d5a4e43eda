// The kinds of column that tables share. With several ranks, a title says how they were combined.
import { hasRanks, perRank, report, searchableName, shareOfRun } from "./data.js";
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

/** @type {Column<{seconds: number}>} */
export const runTimeColumn = timeColumn("Time", (row) => row.seconds);

/** @type {Column<{seconds: number}>} */
export const runShareColumn = shareColumn("Share of run", (row) => shareOfRun(row.seconds));

/** @type {Column<import("./data.js").Timed>} */
export const callsColumn = totalColumn("Calls", (row) => row.calls);

/** @typedef {import("./data.js").Measured} Measured */

/** @param {import("./data.js").Metric} metric @returns {Column<Measured>} */
function metricColumn({ id, title, unit }) {
  /** @param {Measured} row A row without the metric sorts below all others. */
  const value = (row) => row.metrics?.[id] ?? -Number.MAX_VALUE;
  /** @param {number} amount */
  const plainText = (amount) => numberText(amount) + (unit === "count" ? "" : ` ${unit}`);
  const column =
    unit === "seconds"
      ? timeColumn(title, value)
      : totalColumn(title, value, unit === "bytes" ? bytesText : plainText);
  return { ...column, show: (row) => (row.metrics?.[id] === undefined ? "–" : column.show?.(row)) };
}

/** A column for each metric that any of `rows` has. @param {Measured[]} rows */
export const metricColumns = (rows) =>
  report.metrics
    .filter(({ id }) => rows.some((row) => row.metrics?.[id] !== undefined))
    .map(metricColumn);
