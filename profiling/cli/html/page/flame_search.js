// Which frames a search finds. Most are too narrow, too deep or outside the zoom to be drawn, so a
// box that is drawn stands in for each of those.
import { copyNamed, searchableName } from "./data.js";
import { nodeName } from "./flame_layout.js";
import { searchTest } from "./search.js";
import { counted, countText } from "./units.js";

/** @typedef {import("./flame_layout.js").Frame} Frame */
/** @typedef {import("./flame_layout.js").Box} Box */

/**
 * The longest first. Nothing if the query is empty.
 * @param {Frame[]} frames @param {string} query
 */
export function matchingFrames(frames, query) {
  const matches = searchTest(query);
  if (!matches) return undefined;
  const found = frames.filter(({ node, parent }) => {
    if (!node || !parent) return false;
    const name = nodeName(node);
    return matches(searchableName(name), node.kind === "copy" ? copyNamed(name) : undefined);
  });
  return found.sort((a, b) => b.weight - a.weight);
}

/**
 * The boxes that are a match, and those that hold matches without a box: their group, or else
 * their nearest ancestor that is drawn.
 * @param {Box[]} boxes @param {Frame[]} matches
 */
export function boxesOfMatches(boxes, matches) {
  /** @type {Map<Frame, Box>} */
  const boxOf = new Map();
  for (const box of boxes) {
    // The members of an open group come after it, and so replace it here.
    for (const frame of box.frame.node ? [box.frame] : box.frame.children) boxOf.set(frame, box);
  }
  const [matching, holding] = [new Set(), new Set()];
  for (const match of matches) {
    let frame = match;
    while (!boxOf.has(frame) && frame.parent) frame = frame.parent;
    const box = boxOf.get(frame);
    (box?.frame === match ? matching : holding).add(box);
  }
  return { matching, holding };
}

/** @param {Frame[]} matches @param {Frame} zoomed @param {number} drawn How many have a box. */
export function searchStatus(matches, zoomed, drawn) {
  const found = `${counted(matches.length, "frame")} found`;
  if (matches.length === 0) return found;
  const place = matches.indexOf(zoomed) + 1;
  if (place > 0) return `${countText(place)} of ${found}`;
  const hidden = matches.length - drawn;
  const inside = hidden > 0 ? `, ${countText(hidden)} inside the dashed frames` : "";
  return `${found}${inside}. Enter goes to each.`;
}
