// How a GPU kernel was launched, and how much of the GPU such a launch can fill.
import { perRank } from "./data.js";
import { definitions, element } from "./dom.js";
import { estimated } from "./estimates.js";
import {
  bytesText,
  counted,
  countText,
  fixedText,
  percentText,
  secondsText,
  shareText,
} from "./units.js";

/** @typedef {import("./data.js").LaunchShape} LaunchShape */

const shapesShown = 3;

/** Such as `64 × 4`. @param {number[]} extents */
const extentsText = (extents) => extents.join(" × ").replace(/( × 1)+$/, "");

/** @param {LaunchShape} shape */
function shapeFacts(shape) {
  const facts = [
    ["Largest grid", extentsText(shape.grid)],
    ["Block", extentsText(shape.block)],
  ];
  if (shape.tile_points > 0) facts.push(["Points in a tile", countText(shape.tile_points)]);
  facts.push(
    ["Registers", countText(shape.registers)],
    ["Shared memory", bytesText(shape.shared_bytes)],
    ["Local memory", bytesText(shape.local_bytes)],
  );
  if (shape.resident_blocks > 0) {
    facts.push(
      ["Occupancy", percentText(shape.occupancy)],
      ["Limited by", shape.limited_by],
      ["Waves", fixedText(shape.waves, 2)],
    );
  }
  return definitions("facts", facts);
}

/** @param {LaunchShape[]} shapes The longest first. */
export function launchShapes(shapes) {
  const parts = shapes.slice(0, shapesShown).flatMap((shape) => {
    const launches = counted(shape.launches, "launch", "launches");
    const seconds = perRank(shape.seconds);
    const note = `${launches} on the GPU, taking ${secondsText(seconds)}, ${shareText(seconds)}`;
    return [element("p", { class: "note" }, estimated(note)), shapeFacts(shape)];
  });
  return parts.length > 0 && element("div", { class: "launches" }, ...parts);
}
