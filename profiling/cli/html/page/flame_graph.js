// The call tree as a flame graph with its root on top, to zoom, search and walk by keyboard.
import {
  colorOfKind,
  hasRanks,
  isDeviceTimed,
  perRank,
  report,
  searchableName,
  shortName,
  sumOf,
  whole,
} from "./data.js";
import { button, cssPercent, element, fill, legend, searchBox } from "./dom.js";
import { framesOfTree, layOutFlames, weightOfChildren } from "./flame_layout.js";
import { bytesText, counted, countText, secondsText, shareText } from "./units.js";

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

/** @param {import("./data.js").CallNode} node */
const nodeName = (node) => report.names[node.name_index].name;

/** @param {Frame} frame */
function frameTitle({ node, parent, children }, nameText = shortName) {
  if (!node) return `${countText(children.length)} frames`;
  if (parent) return nameText(nodeName(node));
  return isDeviceTimed ? "All GPU work" : hasRanks ? "Mean rank" : `Whole ${whole}`;
}

/** @param {Frame} frame */
const frameSeconds = (frame) =>
  frame.node?.seconds ?? sumOf(frame.children, (child) => child.node?.seconds ?? 0);

/** @param {Frame} frame */
function frameFacts(frame) {
  const { node, parent, children } = frame;
  const seconds = frameSeconds(frame);
  const inChildren = weightOfChildren(frame);
  const everywhere = hasRanks ? " on all ranks" : "";
  const facts = [secondsText(perRank(seconds)) + (hasRanks ? " per rank" : "")];
  if (parent) facts.push(shareText(perRank(seconds)));
  if (!node) return [...facts, "too narrow to draw one by one: zoom in"].join(" · ");
  if (node.kind === "function") facts.push("estimated from samples");
  else if (parent && node.kind !== "blocked") facts.push(counted(node.calls, "call") + everywhere);
  if (node.bytes) facts.push(bytesText(node.bytes) + everywhere);
  // Sums of floating-point numbers differ in their last digits.
  if (inChildren > frame.weight * (1 + 1e-9)) {
    facts.push(
      `its children overlap and add up to ${secondsText(perRank(inChildren))}, so they are drawn narrower`,
    );
  } else if (children.length > 0) {
    facts.push(`${secondsText(perRank(Math.max(0, seconds - inChildren)))} outside its children`);
  }
  return facts.join(" · ");
}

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
  frames = framesOfTree();
  zoomed = this.frames[0];
  /** @type {Map<Box, HTMLElement>} */
  drawn = new Map();
  /** @type {Set<Frame> | undefined} Those that the search found, with their ancestors. */
  leadsToMatch;
  /** @type {Set<Frame>} */
  matching = new Set();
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

  constructor() {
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
    const search = searchBox("Highlight frames", (matches) => this.search(matches));
    const toolbar = element("div", { class: "toolbar" }, search, this.status, colors, this.reset);
    this.draw();
    return [toolbar, this.graph, this.cutOff, this.caption];
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.draw(true);
  }

  /** @param {((text: string) => boolean) | undefined} matches */
  search(matches) {
    const found = this.frames.filter(
      ({ node, parent }) => node && parent && matches?.(searchableName(nodeName(node))),
    );
    this.matching = new Set(found);
    this.leadsToMatch = matches && new Set(found);
    // A set's iteration also visits what is added meanwhile.
    for (const { parent } of this.leadsToMatch ?? []) if (parent) this.leadsToMatch?.add(parent);
    this.status.textContent = matches ? `${counted(found.length, "frame")} found` : "";
    this.draw();
  }

  /** @param {Frame} frame */
  isDimmed(frame) {
    if (!this.leadsToMatch) return false;
    if (frame.node) return !this.matching.has(frame);
    return !frame.children.some((child) => this.leadsToMatch?.has(child));
  }

  /** @param {Frame} frame */
  describe(frame) {
    const name = element("div", { class: "name" }, frameTitle(frame, (fullName) => fullName));
    fill(this.caption, name, element("div", { class: "note" }, frameFacts(frame)));
  }

  draw(takesFocus = this.graph.contains(document.activeElement)) {
    this.pixels = this.graph.clientWidth;
    const { boxes, zoomedRow, isCutOff } = layOutFlames(this.zoomed, this.pixels || innerWidth);
    this.drawn = new Map(boxes.map((box) => [box, this.buttonFor(box, box.row < zoomedRow)]));
    fill(this.graph, ...this.drawn.values());
    // The graph never shrinks, so that a zoom does not pull the page from under the pointer.
    this.rows = boxes.reduce((rows, box) => Math.max(rows, box.row + 1), this.rows);
    this.graph.style.setProperty("--rows", String(this.rows));
    this.cutOff.hidden = !isCutOff;
    this.reset.setAttribute("aria-disabled", String(zoomedRow === 0));
    const entry = this.drawn.get(boxes[zoomedRow]);
    entry?.setAttribute("tabindex", "0");
    if (takesFocus) entry?.focus({ preventScroll: true });
    this.describe(this.zoomed);
  }

  /** @param {Box} box @param {boolean} isAncestor */
  buttonFor(box, isAncestor) {
    const { frame } = box;
    const time = secondsText(perRank(frameSeconds(frame)));
    const color = frame.node && frame.parent ? colorOfKind(frame.node.kind) : "neutral";
    const made = button(`frame ${color}`, "", () => this.zoom(frame));
    made.classList.toggle("group", !frame.node);
    if (box.width * this.pixels >= leastLabelPixels) {
      fill(made, element("span", {}, frameTitle(frame)), element("small", {}, time));
    }
    made.classList.toggle("dimmed", isAncestor || this.isDimmed(frame));
    made.setAttribute("aria-label", `${frameTitle(frame)}, ${time}`);
    made.tabIndex = -1;
    made.style.left = cssPercent(box.left);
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
    note: `Width is ${isDeviceTimed ? "GPU time" : "time"}${hasRanks ? " on the mean rank" : ""}. Click a frame to zoom, or use the arrow keys, Enter and Esc.`,
    content: new FlameGraph().content(),
  };
