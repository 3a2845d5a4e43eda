// Puts the page together from the parts that this run has.
import { budgetPart } from "./budget.js";
import { element } from "./dom.js";
import { findingsPart } from "./findings.js";
import { flameGraphPart } from "./flame_graph.js";
import { headline, programName } from "./headline.js";
import { memoryPart } from "./memory.js";
import { overTimePart } from "./over_time.js";
import { ranksPart } from "./ranks.js";
import { runPart } from "./run.js";
import { tablesPart } from "./tables.js";

/** @param {import("./dom.js").Part} part */
function sectionOf({ id, title, note, content }) {
  const heading = element("div", { class: "heading" }, element("h2", {}, title));
  if (note) heading.append(element("p", { class: "note" }, note));
  return element("section", { id, "aria-label": title }, heading, ...content);
}

const parts = [
  budgetPart,
  flameGraphPart,
  findingsPart,
  overTimePart,
  tablesPart,
  memoryPart,
  ranksPart,
  runPart,
].flatMap((make) => make() || []);
const links = parts.map(({ id, title }) => element("a", { href: `#${id}` }, title));
document.title = `${programName} · kp report`;
document.body.append(
  element("nav", {}, element("a", { href: "#top", class: "brand" }, "kp"), ...links),
  element("main", {}, headline(), ...parts.map(sectionOf)),
);
