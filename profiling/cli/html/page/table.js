// A table that sorts and searches all its rows, but has elements only for one page of them.
import { button, element, fill, searchBox } from "./dom.js";
import { countText } from "./units.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value Sorts the rows. Strings are also searched.
 * @property {(row: Row) => import("./dom.js").Content} [show] By default, the value.
 * @property {string} [hint] What the title leaves unsaid.
 */

/**
 * @template Row
 * @typedef {object} Table
 * @property {string} noun What the rows are, in the plural.
 * @property {Row[]} rows At least one, except for `tableTab`.
 * @property {(Column<Row> | false)[]} columns
 * @property {Column<Row>} [sortedBy] By default, the first column of numbers.
 * @property {(row: Row) => Node} [details] What a click on the row's first cell opens.
 * @property {number} [pageSize]
 */

/** Puts `kernel 9` before `kernel 10`. */
const collator = new Intl.Collator("en", { numeric: true });

/** @param {number | string} a @param {number | string} b */
const compareValues = (a, b) =>
  typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b);

/**
 * Buttons that turn pages, which hide while one page holds everything.
 * @param {number} pageSize @param {(from: number, to: number) => void} showRange
 */
export function pager(pageSize, showRange) {
  let from = 0;
  let count = 0;
  const status = element("span", { role: "status" });
  const previous = button("action", "Previous", () => turnTo(from - pageSize));
  const next = button("action", "Next", () => turnTo(from + pageSize));
  const controls = element("div", { class: "pager" }, status, previous, next);
  /** @param {number} start */
  function turnTo(start) {
    if (start < 0 || (start > 0 && start >= count)) return;
    from = start;
    const to = Math.min(count, from + pageSize);
    status.textContent = `${countText(from + 1)}–${countText(to)} of ${countText(count)}`;
    // A button that is truly disabled would lose the keyboard's focus.
    previous.setAttribute("aria-disabled", String(from === 0));
    next.setAttribute("aria-disabled", String(to === count));
    controls.hidden = count <= pageSize;
    showRange(from, to);
  }
  /** @param {number} newCount */
  function restart(newCount) {
    count = newCount;
    turnTo(0);
  }
  return { controls, restart };
}

/**
 * Makes the first cell of `line` open and close a line of details below it.
 * @param {HTMLTableRowElement} line @param {() => Node} details
 */
function addDetails(line, details) {
  const cell = element("td", { colspan: String(line.cells.length) });
  const below = element("tr", { class: "details" }, cell);
  const opener = button("opener", line.cells[0].firstChild ?? "", () => {
    if (below.parentNode) {
      below.remove();
    } else {
      fill(cell, details());
      line.after(below);
    }
    opener.setAttribute("aria-expanded", String(below.parentNode !== null));
  });
  opener.setAttribute("aria-expanded", "false");
  fill(line.cells[0], opener);
}

/** @template Row @param {Table<Row>} options */
export function table({ noun, rows, details, pageSize = 15, ...options }) {
  const columns = options.columns.flatMap((column) => column || []);
  /** @param {Column<Row>} column */
  const isText = (column) => typeof column.value(rows[0]) === "string";
  const classes = columns.map((column) => (isText(column) ? "text" : "number"));
  const textColumns = columns.filter(isText);

  let sortedBy = options.sortedBy ?? columns[classes.indexOf("number")];
  let descending = true;
  let sorted = rows;
  let found = rows;
  /** @type {((text: string) => boolean) | undefined} */
  let matches;

  const body = element("tbody");
  const nothing = element("p", { class: "note", role: "status" });
  const pages = pager(pageSize, (from, to) => fill(body, ...found.slice(from, to).map(lineOf)));
  const headers = columns.map((column, index) => {
    const sorter = button("sorter", column.title, () => {
      descending = column === sortedBy ? !descending : !isText(column);
      sortedBy = column;
      sort();
    });
    if (column.hint) sorter.title = column.hint;
    return element("th", { scope: "col", class: classes[index] }, sorter);
  });

  /** @param {Row} row */
  function lineOf(row) {
    const cells = columns.map(({ show, value }, index) =>
      element("td", { class: classes[index] }, show ? show(row) : String(value(row))),
    );
    const line = element("tr", {}, ...cells);
    if (details) addDetails(line, () => details(row));
    return line;
  }

  function sort() {
    const keyed = rows.map((row) => ({ row, key: sortedBy.value(row) }));
    keyed.sort((a, b) => compareValues(a.key, b.key) * (descending ? -1 : 1));
    sorted = keyed.map(({ row }) => row);
    const order = descending ? "descending" : "ascending";
    headers.forEach((header, index) => {
      header.setAttribute("aria-sort", columns[index] === sortedBy ? order : "none");
    });
    filter();
  }

  function filter() {
    found = sorted.filter(
      (row) => matches?.(textColumns.map(({ value }) => value(row)).join("\n")) ?? true,
    );
    nothing.textContent = found.length === 0 ? `No ${noun} match.` : "";
    pages.restart(found.length);
  }

  const search = searchBox(`Search ${noun}`, (test) => {
    matches = test;
    filter();
  });
  sort();
  const head = element("thead", {}, element("tr", {}, ...headers));
  return element(
    "div",
    { class: "table" },
    element("div", { class: "toolbar" }, search, pages.controls),
    element("div", { class: "scroller" }, element("table", { "aria-label": noun }, head, body)),
    nothing,
  );
}

/**
 * A list of one tab that holds the table, or an empty list if the table has no rows.
 * @template Row @param {string} title @param {Table<Row>} options
 */
export function tableTab(title, options) {
  const count = options.rows.length;
  return count > 0 ? [{ title, badge: countText(count), make: () => table(options) }] : [];
}
