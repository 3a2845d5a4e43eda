// Buttons that turn the pages of a long list. They hide while one page holds all of it.
import { button, element } from "./dom.js";
import { isPrinting } from "./printing.js";
import { countText } from "./units.js";

/**
 * @param {import("./view_state.js").ViewState} view Its `page` counts from 1.
 * @param {number} pageSize
 */
export function pager(view, pageSize) {
  let page = 1;
  let pages = 1;
  const status = element("span", { role: "status" });
  const previous = button("action", "Previous", () => page > 1 && view.change({ page: page - 1 }));
  const next = button("action", "Next", () => page < pages && view.change({ page: page + 1 }));
  const controls = element("div", { class: "pager" }, status, previous, next);

  /**
   * The items to draw now.
   * @template Item @param {Item[]} items
   * @param {number} [wanted] The index of an item whose page to show, until the reader turns it.
   */
  function pageOf(items, wanted = 0) {
    pages = Math.ceil(items.length / pageSize);
    page = view.index("page", pages + 1) || Math.floor(Math.max(0, wanted) / pageSize) + 1;
    const from = (page - 1) * pageSize;
    const to = Math.min(items.length, from + pageSize);
    status.textContent = `${countText(from + 1)}–${countText(to)} of ${countText(items.length)}`;
    // A button that is truly disabled would lose the keyboard's focus.
    previous.setAttribute("aria-disabled", String(page === 1));
    next.setAttribute("aria-disabled", String(page === pages));
    controls.hidden = pages <= 1;
    return isPrinting ? items : items.slice(from, to);
  }
  return { controls, pageOf };
}
