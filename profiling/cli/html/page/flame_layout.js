// Where the frames of the flame graph go. Their number is bounded by the graph's size in pixels.
import { ratio, report, sumOf } from "./data.js";

/**
 * A node of the call tree or, without `node`, a group of siblings too narrow to draw one by one.
 * @typedef {object} Frame
 * @property {import("./data.js").CallNode} [node]
 * @property {number} index The node's in the tree. A group has that of its first member.
 * @property {Frame} [parent] Never a group.
 * @property {Frame[]} children Heaviest first.
 * @property {number} weight Its seconds or, if it has none itself, those of its children.
 */

/**
 * @typedef {object} Box
 * @property {Frame} frame
 * @property {number} row
 * @property {number} left A fraction of the graph's width, as is the next.
 * @property {number} width
 */

const leastFramePixels = 6;
const groupPixels = 90;
const mostRows = 16;
/** However long the path to the zoomed frame is, this many rows are left for it and its children. */
const leastRowsFromZoom = 12;

/** @param {import("./data.js").CallNode} node */
export const nodeName = (node) => report.names[node.name_index].name;

/** A frame for each node of the call tree, the root first. */
export function framesOfTree() {
  /** @type {Frame[]} */
  const frames = report.tree.map((node, index) => ({
    node,
    index,
    children: [],
    weight: node.seconds,
  }));
  for (let index = 1; index < frames.length; ++index) {
    const parent = frames[report.tree[index].parent];
    frames[index].parent = parent;
    parent.children.push(frames[index]);
  }
  for (const frame of [...frames].reverse()) {
    frame.children.sort((a, b) => b.weight - a.weight);
    frame.weight ||= weightOfChildren(frame);
  }
  return frames;
}

/** @param {Frame} frame */
export const weightOfChildren = (frame) => sumOf(frame.children, (child) => child.weight);

/** A frame in the address: its node, or a group's first and last. @param {Frame} frame */
export const frameAddress = ({ node, index, children }) =>
  node ? index : `${index}_${children[children.length - 1].index}`;

/**
 * The reverse of `frameAddress`.
 * @param {Frame[]} frames @param {number[]} indices @returns {Frame}
 */
export function frameAtAddress(frames, [first = 0, last = first]) {
  const { parent } = frames[first];
  const siblings = parent?.children ?? [];
  const children = siblings.slice(
    siblings.indexOf(frames[first]),
    siblings.indexOf(frames[last]) + 1,
  );
  if (children.length < 2) return frames[first];
  return { index: first, parent, children, weight: sumOf(children, (child) => child.weight) };
}

/**
 * The children of `parent`, the narrow ones in groups. A zoom into a group then spreads them out.
 * @param {Frame} parent @param {number} pixelsPerSecond
 */
function groupedChildren(parent, pixelsPerSecond) {
  /** @type {Frame[]} */
  const shown = [];
  /** @type {Frame | undefined} */
  let group;
  for (const child of parent.children) {
    if (child.weight * pixelsPerSecond >= leastFramePixels) {
      shown.push(child);
      continue;
    }
    if (!group || group.weight * pixelsPerSecond >= groupPixels) {
      group = { index: child.index, parent: child.parent, children: [], weight: 0 };
      shown.push(group);
    }
    group.children.push(child);
    group.weight += child.weight;
  }
  return shown.map((frame) =>
    !frame.node && frame.children.length === 1 ? frame.children[0] : frame,
  );
}

/**
 * The boxes when `zoomed` fills the width, each row's from left to right. Above it are all its
 * ancestors.
 * @param {Frame} zoomed @param {number} pixels
 */
export function layOutFlames(zoomed, pixels) {
  const ancestors = [];
  for (let frame = zoomed.parent; frame; frame = frame.parent) ancestors.push(frame);
  ancestors.reverse();
  const rows = Math.max(mostRows, ancestors.length + leastRowsFromZoom);
  /** @type {Box[]} */
  const boxes = ancestors.map((frame, row) => ({ frame, row, left: 0, width: 1 }));
  let isCutOff = false;

  /** @param {Box} box */
  function place(box) {
    boxes.push(box);
    const { frame, row, width } = box;
    const isOpen = frame === zoomed || (frame.node && width * pixels >= leastFramePixels);
    if (!isOpen || frame.children.length === 0) return;
    if (row + 1 === rows) {
      isCutOff = true;
      return;
    }
    // Children on several threads can exceed their parent, and are then squeezed to fit.
    const scale = ratio(width, Math.max(frame.weight, weightOfChildren(frame)));
    let left = box.left;
    for (const child of groupedChildren(frame, scale * pixels)) {
      const childWidth = child.weight * scale;
      // A sliver is drawn wider than it is, so only where it is the one way to reach its frames.
      if (childWidth * pixels >= 1 || (frame === zoomed && childWidth > 0)) {
        place({ frame: child, row: row + 1, left, width: childWidth });
      }
      left += childWidth;
    }
  }
  place({ frame: zoomed, row: ancestors.length, left: 0, width: 1 });
  return { boxes, zoomedRow: ancestors.length, isCutOff };
}
