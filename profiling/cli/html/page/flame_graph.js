// The call tree as a flame graph with its root on top, to zoom, search and walk by keyboard.
import { colorOfKind, hasRanks, isDeviceTimed, report } from "./data.js";
import { button, cssPercent, element, fill, legend } from "./dom.js";
import { hasEstimates } from "./estimates.js";
import { frameFacts, frameTimeText, frameTitle } from "./flame_caption.js";
import { frameAddress, frameAtAddress, framesOfTree, layOutFlames } from "./flame_layout.js";
import { boxesOfMatches, matchingFrames, searchStatus } from "./flame_search.js";
import { searchBox, showQuery } from "./search.js";
import { ViewState } from "./view_state.js";

/** @typedef {import("./flame_layout.js").Frame} Frame */
/** @typedef {import("./flame_layout.js").Box} Box */

/** @type {[string, string][]} */
const frameColors = [
  ["region", "Region"],
  ["kernel", "Kernel"],
  ["copy", "Deep copy"],
  ["fence", "Fence"],
  ["mpi", "MPI"],
  ["function", "Host function"],
  ["blocked", "Blocked"],
];
const leastLabelPixels = 36;
const widthMeaning = isDeviceTimed ? `${hasEstimates ? "estimated " : ""}GPU time` : "time";

/**
 * The box that an arrow key leads to.
 * @param {Box[]} boxes @param {Box} from @param {string} key
 */
function neighbour(boxes, from, key) {
  const inRow = boxes.filter((box) => box.row === from.row);
  const before = boxes.slice(0, boxes.indexOf(from));
  const next = boxes[before.length + 1];
  return {
    ArrowLeft: inRow[inRow.indexOf(from) - 1],
    ArrowRight: inRow[inRow.indexOf(from) + 1],
    ArrowUp: before.filter((box) => box.row === from.row - 1).pop(),
    ArrowDown: next?.row === from.row + 1 ? next : undefined,
  }[key];
}

class FlameGraph {
  view = new ViewState("flame-graph", () => this.followView());
  frames = framesOfTree();
  zoomed = this.frames[0];
  /** @type {Map<Box, HTMLElement>} */
  drawn = new Map();
  /** @type {Frame[] | undefined} Nothing without a search. */
  matches;
  pixels = 0;
  rows = 0;

  graph = element("div", { class: "flames", role: "group", "aria-label": "Flame graph" });
  caption = element("div", { class: "frame-caption" });
  status = element("span", { class: "note", role: "status" });
  cutOff = element(
    "p",
    { class: "note" },
    "The tree goes deeper: zoom into a frame of the last row.",
  );
  reset = button("action", "Reset zoom", () => this.zoom(this.frames[0]));
  search = searchBox("Highlight frames", (search) =>
    this.view.change({ search }, { isTyped: true }),
  );

  constructor() {
    this.search.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.goToMatch(event.shiftKey);
    });
    this.graph.addEventListener("pointerleave", () => this.describe(this.zoomed));
    new ResizeObserver(() => {
      // Drawing changes the height, which must not happen while sizes are being reported.
      if (this.graph.clientWidth !== this.pixels) requestAnimationFrame(() => this.draw());
    }).observe(this.graph);
  }

  content() {
    const visible = this.frames.filter((frame) => frame.parent && frame.weight > 0);
    const kinds = new Set(visible.map(({ node }) => node && colorOfKind(node.kind)));
    const colors = legend(frameColors.filter(([color]) => kinds.has(color)));
    const toolbar = element(
      "div",
      { class: "toolbar" },
      this.search,
      this.status,
      colors,
      this.reset,
    );
    this.followView();
    return [toolbar, this.graph, this.cutOff, this.caption];
  }

  followView() {
    const query = this.view.text("search");
    showQuery(this.search, query);
    this.matches = matchingFrames(this.frames, query);
    this.zoomed = frameAtAddress(this.frames, this.view.indices("zoom", this.frames.length));
    this.draw();
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.view.change({ zoom: frameAddress(frame) || "" });
  }

  /**
   * Only a zoom can show every match, since one may be a sliver or have no width at all.
   * @param {boolean} isBackwards
   */
  goToMatch(isBackwards) {
    const { matches } = this;
    if (!matches) return;
    const current = matches.indexOf(this.zoomed);
    const next = isBackwards ? Math.max(0, current) - 1 : (current + 1) % matches.length;
    const match = matches.at(next);
    if (match) this.zoom(match);
  }

  /** @param {Box[]} boxes */
  markMatches(boxes) {
    this.status.textContent = "";
    if (!this.matches) return;
    const { matching, holding } = boxesOfMatches(boxes, this.matches);
    for (const [box, made] of this.drawn) {
      made.classList.toggle("match", matching.has(box));
      made.classList.toggle("holds-match", holding.has(box));
      made.classList.toggle("dimmed", !matching.has(box) && !holding.has(box));
    }
    this.status.textContent = searchStatus(this.matches, this.zoomed, matching.size);
  }

  /** Scrolls the graph, and not the page. @param {HTMLElement} frame */
  scrollTo(frame) {
    const { clientHeight, scrollTop } = this.graph;
    const top = frame.offsetTop - scrollTop;
    const isInView = top >= 0 && top + 2 * frame.offsetHeight <= clientHeight;
    if (!isInView) this.graph.scrollTop = frame.offsetTop - clientHeight / 3;
  }

  /** @param {Frame} frame */
  describe(frame) {
    const name = element(
      "div",
      { class: "name" },
      frameTitle(frame, (fullName) => fullName),
    );
    fill(this.caption, name, element("div", { class: "note" }, frameFacts(frame)));
  }

  draw() {
    const hadFocus = this.graph.contains(document.activeElement);
    this.pixels = this.graph.clientWidth;
    const { boxes, zoomedRow, isCutOff } = layOutFlames(this.zoomed, this.pixels || innerWidth);
    this.drawn = new Map(boxes.map((box) => [box, this.buttonFor(box, box.row < zoomedRow)]));
    fill(this.graph, ...this.drawn.values());
    this.markMatches(boxes);
    const drawnRows = boxes.reduce((rows, box) => Math.max(rows, box.row + 1), 0);
    this.graph.style.setProperty("--drawn-rows", String(drawnRows));
    // The graph never shrinks, so that a zoom does not pull the page from under the pointer.
    this.rows = Math.max(this.rows, drawnRows);
    this.graph.style.setProperty("--rows", String(this.rows));
    this.cutOff.hidden = !isCutOff;
    this.reset.setAttribute("aria-disabled", String(zoomedRow === 0));
    const entry = this.drawn.get(boxes[zoomedRow]);
    entry?.setAttribute("tabindex", "0");
    if (hadFocus) entry?.focus({ preventScroll: true });
    if (entry) this.scrollTo(entry);
    this.describe(this.zoomed);
  }

  /** @param {Box} box @param {boolean} isAncestor */
  buttonFor(box, isAncestor) {
    const { frame } = box;
    const time = frameTimeText(frame);
    const color = frame.node && frame.parent ? colorOfKind(frame.node.kind) : "neutral";
    const made = button(`frame ${color}`, "", () => this.zoom(frame));
    made.classList.toggle("group", !frame.node);
    if (box.width * this.pixels >= leastLabelPixels) {
      fill(made, element("span", {}, frameTitle(frame)), element("small", {}, time));
    }
    made.classList.toggle("dimmed", isAncestor);
    made.setAttribute("aria-label", `${frameTitle(frame)}, ${time}`);
    made.tabIndex = -1;
    made.style.setProperty("--left", cssPercent(box.left));
    made.style.width = cssPercent(box.width);
    made.style.setProperty("--row", String(box.row));
    made.addEventListener("pointermove", () => this.describe(frame));
    made.addEventListener("focus", () => this.describe(frame));
    made.addEventListener("keydown", (event) => this.onKey(event, box));
    return made;
  }

  /** @param {KeyboardEvent} event @param {Box} box */
  onKey(event, box) {
    if (event.key === "Escape") this.zoom(this.zoomed.parent ?? this.zoomed);
    if (!event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    const target = neighbour([...this.drawn.keys()], box, event.key);
    if (!target) return;
    for (const [other, made] of this.drawn) made.tabIndex = other === target ? 0 : -1;
    this.drawn.get(target)?.focus();
  }
}

/** @returns {import("./dom.js").Part | false} */
export const flameGraphPart = () =>
  report.tree.length > 1 && {
    id: "flame-graph",
    title: "Flame graph",
    note: `Width is ${widthMeaning}${hasRanks ? " on the mean rank" : ""}.`,
    hint: "Click a frame to zoom, or use the arrow keys, Enter and Esc.",
    content: new FlameGraph().content(),
  };
