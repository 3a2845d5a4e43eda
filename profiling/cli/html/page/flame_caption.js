// What the flame graph says about a frame.
import { hasRanks, isDeviceTimed, perRank, shortName, sumOf, whole } from "./data.js";
import { gpuErrorText, hasEstimates, isUntimed } from "./estimates.js";
import { nodeName, weightOfChildren } from "./flame_layout.js";
import { bytesText, counted, countText, secondsText, shareText } from "./units.js";

/** @typedef {import("./flame_layout.js").Frame} Frame */

/** @param {Frame} frame */
export function frameTitle({ node, parent, children }, nameText = shortName) {
  if (!node) return `${countText(children.length)} frames`;
  if (parent) return nameText(nodeName(node));
  return isDeviceTimed ? "All GPU work" : hasRanks ? "Mean rank" : `Whole ${whole}`;
}

/** @param {Frame} frame */
export const frameSeconds = (frame) =>
  frame.node?.seconds ?? sumOf(frame.children, (child) => child.node?.seconds ?? 0);

/** As short as it must be to fit into the frame. @param {Frame} frame */
export function frameTimeText(frame) {
  if (frame.node && isUntimed(frame.node)) return "not timed";
  const seconds = perRank(frameSeconds(frame));
  return (hasEstimates && isDeviceTimed && seconds > 0 ? "~" : "") + secondsText(seconds);
}

/** A group's error is that of its members together. @param {Frame} frame */
function frameErrorText(frame) {
  const members = frame.node ? [frame] : frame.children;
  const estimate = {
    gpu_margin_seconds: sumOf(members, ({ node }) => node?.gpu_margin_seconds ?? 0),
    untimed_calls: sumOf(members, ({ node }) => node?.untimed_calls ?? 0),
  };
  return gpuErrorText(estimate, frameSeconds(frame));
}

/**
 * On a GPU run the width is the GPU's time, while the tables give a region's or a copy's time on
 * the host. The two can be far apart, so the caption has both and says which is which.
 * @param {Frame} frame
 */
function timeFacts(frame) {
  const each = hasRanks ? " per rank" : "";
  const seconds = perRank(frameSeconds(frame));
  if (!isDeviceTimed)
    return [secondsText(seconds) + each, ...(frame.parent ? [shareText(seconds)] : [])];
  /** @param {number} time @param {string} place */
  const timeOn = (time, place) =>
    `${secondsText(time)}${each} on the ${place} (${shareText(time)})`;
  const onHost = perRank(frame.node?.host_seconds ?? 0);
  const error = frameErrorText(frame);
  return [
    seconds > 0 ? timeOn(seconds, "GPU") : `${error || "no time"} on the GPU`,
    ...(seconds > 0 && error ? [`estimated, ${error}`] : []),
    ...(frame.parent && onHost > 0 ? [timeOn(onHost, "host")] : []),
  ];
}

/** @param {Frame} frame */
export function frameFacts(frame) {
  const { node, parent, children } = frame;
  const inChildren = weightOfChildren(frame);
  const everywhere = hasRanks ? " on all ranks" : "";
  const facts = timeFacts(frame);
  if (!node) return [...facts, "too narrow to draw one by one: zoom in"].join(" · ");
  if (node.kind === "function") facts.push("estimated from samples");
  else if (parent && node.kind !== "blocked") facts.push(counted(node.calls, "call") + everywhere);
  if (node.bytes) facts.push(bytesText(node.bytes) + everywhere);
  const outside = perRank(Math.max(0, node.seconds - inChildren));
  // Sums of floating-point numbers differ in their last digits.
  if (inChildren > frame.weight * (1 + 1e-9)) {
    facts.push(
      `its children overlap and add up to ${secondsText(perRank(inChildren))}, so they are drawn narrower`,
    );
  } else if (children.length > 0 && !isDeviceTimed) {
    facts.push(`${secondsText(outside)} outside its children`);
  }
  return facts.join(" · ");
}
