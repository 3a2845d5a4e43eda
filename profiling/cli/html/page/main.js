// Puts the page together from the parts that this run has.
import { budgetPart } from "./budget.js";
import { element } from "./dom.js";
import { findingsPart } from "./findings.js";
import { flameGraphPart } from "./flame_graph.js";
import { gpuLimitsPart } from "./gpu_limits.js";
import { headline, programName } from "./headline.js";
import { memoryPart } from "./memory.js";
import { overTimePart } from "./over_time.js";
import { ranksPart } from "./ranks.js";
import { runPart } from "./run.js";
import { tablesPart } from "./tables.js";
import { changeView, followAddress } from "./view_state.js";

/**
 * A plain link would replace the whole address, and with it the view.
 * @param {string} id @param {string} title
 */
function sectionLink(id, title) {
  const link = element("a", { href: `#at=${id}` }, title);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    changeView(id, {});
    const section = document.getElementById(id);
    section?.focus({ preventScroll: true });
    section?.scrollIntoView();
  });
  return link;
}

/** @param {import("./dom.js").Part} part */
function sectionOf({ id, title, note, hint, content }) {
  const heading = element("div", { class: "heading" }, element("h2", {}, title));
  const usage = hint && element("span", { class: "hint" }, ` ${hint}`);
  if (note || hint) heading.append(element("p", { class: "note" }, note, usage));
  return element("section", { id, "aria-label": title, tabindex: "-1" }, heading, ...content);
}

const parts = [
  budgetPart,
  flameGraphPart,
  findingsPart,
  gpuLimitsPart,
  overTimePart,
  tablesPart,
  memoryPart,
  ranksPart,
  runPart,
].flatMap((make) => make() || []);
const links = parts.map(({ id, title }) => sectionLink(id, title));
document.title = `${programName} · kp report`;
document.body.append(
  element("nav", {}, sectionLink("top", "kp"), ...links),
  element("main", {}, headline(), ...parts.map(sectionOf)),
);
followAddress();
