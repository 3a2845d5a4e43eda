// A table that sorts and searches all its rows, but has elements only for one page of them.
import { button, element, fill } from "./dom.js";
import { pager } from "./pager.js";
import { redrawForPrint } from "./printing.js";
import { searchBox, searchTest, showQuery } from "./search.js";
import { countText } from "./units.js";
import { ViewState } from "./view_state.js";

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
 * @property {string} key For the address, in which a row is its index in `rows`.
 * @property {string} noun What the rows are, in the plural.
 * @property {Row[]} rows At least one, except for `tableTab`.
 * @property {(Column<Row> | false)[]} columns
 * @property {Column<Row>} [sortedBy] By default, the first column of numbers.
 * @property {(row: Row) => Node} [details] What a click on the row's first cell opens.
 * @property {(row: Row) => import("./data.js").Copy | undefined} [copyOf] For searches by direction.
 * @property {import("./dom.js").Content} [lead] Comes above the table.
 * @property {number} [pageSize]
 */

/** With more, an A4 page holds the table only if its numbers may wrap. */
const mostColumnsOnPaper = 12;

/** Puts `kernel 9` before `kernel 10`. */
const collator = new Intl.Collator("en", { numeric: true });

/** @param {number | string} a @param {number | string} b */
const compareValues = (a, b) =>
  typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b);

/** @template Row */
class RowTable {
  body = element("tbody");
  status = element("p", { class: "note", role: "status" });
  /** @type {Map<number, HTMLTableRowElement>} The lines in view, by their row's index. */
  lines = new Map();
  /** @type {{order: string, indices: number[]} | undefined} Kept, since each keystroke draws. */
  sorted;

  /** @param {Table<Row>} options */
  constructor(options) {
    this.options = options;
    this.rows = options.rows;
    this.columns = options.columns.flatMap((column) => column || []);
    this.classes = this.columns.map(({ value }) =>
      typeof value(this.rows[0]) === "string" ? "text" : "number",
    );
    this.view = new ViewState(options.key, () => this.draw());
    redrawForPrint(options.key, () => this.draw());
    this.pages = pager(this.view, options.pageSize ?? 15);
    this.search = searchBox(`Search ${options.noun}`, (search) =>
      this.view.change({ search, page: "", row: "" }, { isTyped: true }),
    );
    this.headers = this.columns.map((column, index) => {
      const sorter = button("sorter", column.title, () => this.sortBy(index));
      if (column.hint) sorter.title = column.hint;
      return element("th", { scope: "col", class: this.classes[index] }, sorter);
    });
  }

  /** Texts rise and numbers fall, unless the reader has reversed them. */
  order() {
    const { sortedBy } = this.options;
    const usual = sortedBy ? this.columns.indexOf(sortedBy) : this.classes.indexOf("number");
    const column = this.view.index("sort", this.columns.length) ?? usual;
    const isReversed = this.view.text("order") === "reversed";
    return { column, isReversed, isRising: isReversed !== (this.classes[column] === "text") };
  }

  /** @param {number} index */
  sortBy(index) {
    const { column, isReversed } = this.order();
    const order = index === column && !isReversed ? "reversed" : "";
    this.view.change({ sort: index, order, page: "", row: "" });
  }

  sortedIndices() {
    const { column, isRising } = this.order();
    const order = `${column} ${isRising}`;
    if (this.sorted?.order !== order) {
      const values = this.rows.map(this.columns[column].value);
      const indices = [...values.keys()];
      indices.sort((a, b) => compareValues(values[a], values[b]) * (isRising ? 1 : -1));
      this.sorted = { order, indices };
    }
    return this.sorted.indices;
  }

  foundIndices() {
    const matches = searchTest(this.view.text("search"));
    if (!matches) return this.sortedIndices();
    const textColumns = this.columns.filter((_, index) => this.classes[index] === "text");
    return this.sortedIndices().filter((index) => {
      const row = this.rows[index];
      return matches(
        textColumns.map(({ value }) => value(row)).join("\n"),
        this.options.copyOf?.(row),
      );
    });
  }

  /** @param {number} index */
  lineOf(index) {
    const row = this.rows[index];
    const cells = this.columns.map(({ show, value }, column) =>
      element("td", { class: this.classes[column] }, show ? show(row) : String(value(row))),
    );
    if (this.options.details)
      fill(
        cells[0],
        button("opener", cells[0].firstChild ?? "", () => this.toggleDetails(index)),
      );
    return element("tr", {}, ...cells);
  }

  /** @param {number} index */
  toggleDetails(index) {
    const open = new Set(this.view.indices("open", this.rows.length));
    if (!open.delete(index)) open.add(index);
    this.view.change({ open: [...open].join("_") });
  }

  /** @param {number} index @param {HTMLTableRowElement} line @param {boolean} isOpen */
  drawDetails(index, line, isOpen) {
    const { details } = this.options;
    if (!details) return;
    line.querySelector(".opener")?.setAttribute("aria-expanded", String(isOpen));
    const below = line.nextElementSibling?.matches(".details")
      ? line.nextElementSibling
      : undefined;
    if (!isOpen) below?.remove();
    if (!isOpen || below) return;
    const cell = element("td", { colspan: String(line.cells.length) }, details(this.rows[index]));
    line.after(element("tr", { class: "details" }, cell));
  }

  /**
   * While the same rows are in view they keep their elements, and so the keyboard's focus.
   * @param {number[]} shown
   */
  drawLines(shown) {
    if (String(shown) === String([...this.lines.keys()])) return;
    this.lines = new Map(shown.map((index) => [index, this.lineOf(index)]));
    fill(this.body);
    for (const line of this.lines.values()) this.body.append(line);
  }

  draw() {
    showQuery(this.search, this.view.text("search"));
    const { column, isRising } = this.order();
    const order = isRising ? "ascending" : "descending";
    this.headers.forEach((header, index) => {
      header.setAttribute("aria-sort", index === column ? order : "none");
    });
    const found = this.foundIndices();
    this.status.textContent = found.length === 0 ? `No ${this.options.noun} match.` : "";
    const marked = this.view.index("row", this.rows.length) ?? -1;
    this.drawLines(this.pages.pageOf(found, found.indexOf(marked)));
    const open = this.view.indices("open", this.rows.length);
    for (const [index, line] of this.lines) {
      if (index === marked) line.setAttribute("aria-current", "true");
      else line.removeAttribute("aria-current");
      this.drawDetails(index, line, open.includes(index));
    }
  }

  content() {
    this.draw();
    const head = element("thead", {}, element("tr", {}, ...this.headers));
    const grid = element("table", { "aria-label": this.options.noun }, head, this.body);
    grid.classList.toggle("wide", this.columns.length > mostColumnsOnPaper);
    return element(
      "div",
      { class: "table" },
      this.options.lead,
      element("div", { class: "toolbar" }, this.search, this.pages.controls),
      element("div", { class: "scroller" }, grid),
      this.status,
    );
  }
}

/** @template Row @param {Table<Row>} options */
export const table = (options) => new RowTable(options).content();

/**
 * A list of one tab that holds the table, or an empty list if the table has no rows.
 * @template Row @param {string} title @param {Table<Row>} options
 */
export function tableTab(title, options) {
  const count = options.rows.length;
  return count > 0 ? [{ title, badge: countText(count), make: () => table(options) }] : [];
}

/**
 * The changes to the address that bring a row of the table with this key into view, marked and open.
 * @param {string} key @param {number} index @returns {import("./view_state.js").Changes}
 */
export const changesToShowRow = (key, index) => ({
  [`${key}.row`]: index,
  [`${key}.open`]: index,
  [`${key}.search`]: "",
  [`${key}.page`]: "",
});
