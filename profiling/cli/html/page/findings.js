// The findings, costliest first. Those with the same remedy share a card, which gives it once.
import { hasRanks, report, shortName } from "./data.js";
import { button, element, fill, nameLabel } from "./dom.js";
import { changesToShowLeak } from "./memory.js";
import { overTimeLink } from "./over_time.js";
import { pager } from "./pager.js";
import { redrawForPrint } from "./printing.js";
import { briefSites } from "./sites.js";
import { changesToShowListed, spacesText } from "./tables.js";
import { secondsText, shareText } from "./units.js";
import { goToRow, ViewState } from "./view_state.js";

/** @typedef {import("./data.js").Finding} Finding */

const findingsPerCard = 4;

const findingTitles = new Map([
  ["repeated-allocation", "Allocated again and again"],
  ["needless-initialization", "Initialization that may be needless"],
  ["leak", "Memory never freed"],
  ["small-copies", "Many small copies"],
  ["useless-copy", "Copies that move nothing"],
  ["idle-fence", "Fences with nothing to wait for"],
  ["blocking-reduction", "Reductions that block the host"],
  ["tiny-kernels", "Tiny kernels"],
  ["unlabelled-kernels", "Kernels without a label"],
  ["rank-imbalance", "Uneven ranks"],
  ["slowdown", "Calls that get slower"],
  ["low-parallelism", "Too little parallel work for the GPU"],
  ["far-from-limit", "Kernels far from the GPU's limits"],
  ["poor-tile", "Tiles that are too small"],
  ["pageable-copy", "Copies through pageable memory"],
  ["gpu-idle", "The GPU waits for the host"],
  ["host-code", "Serial host code"],
  ["oversubscribed", "More threads than cores"],
  ["thread-imbalance", "Uneven threads"],
]);

/** @param {Finding} finding */
const remedyOf = ({ advice, evidence }) => advice.slice(evidence.length + 1);

/** The subject, which leads to its row if it has one. @param {Finding} finding */
function subjectLink({ subject, row }) {
  if (!row) return nameLabel(subject);
  const link = button("name subject", shortName(subject), () => {
    if (row.list === "leaks") goToRow("memory", changesToShowLeak(report.leaks[row.index]));
    else goToRow("tables", changesToShowListed(row.list, row.index));
  });
  link.title = "Show its row";
  return link;
}

/** @type {Map<string, string[]>} By View. */
const leakingSpaces = new Map();
for (const { name, space } of report.leaks) {
  if (space) leakingSpaces.set(name, [...(leakingSpaces.get(name) ?? []), space]);
}

/**
 * A View's name does not say which of its copies is meant, or where its memory leaked.
 * @param {Finding} finding
 */
function spacesOf({ id, subject, row }) {
  if (row?.list === "copies") return spacesText(report.copies[row.index]);
  const spaces = id === "leak" && leakingSpaces.get(subject);
  return spaces && `in ${spaces.join(" and ")}`;
}

/** @param {Finding} finding */
function findingLine(finding) {
  const { id, subject, evidence, seconds, upper_bound, sites } = finding;
  const spaces = spacesOf(finding);
  const saves = `Saves ${upper_bound ? "at most" : "about"}`;
  const cost = `${saves} ${secondsText(seconds)}${hasRanks ? " per rank" : ""}, ${shareText(seconds)}`;
  return element(
    "li",
    {},
    subjectLink(finding),
    spaces && element("small", {}, spaces),
    element("span", { class: "note" }, evidence),
    seconds > 0 && element("span", { class: "cost" }, cost),
    id === "slowdown" && overTimeLink(subject),
    briefSites(sites),
  );
}

/** @param {Finding[]} findings @param {number} index */
function findingCard(findings, index) {
  const { id } = findings[0];
  const remedy = remedyOf(findings[0]);
  const list = element("ul");
  const view = new ViewState(`findings.${index}`, draw);
  const pages = pager(view, findingsPerCard);
  function draw() {
    fill(list, ...pages.pageOf(findings).map(findingLine));
  }
  redrawForPrint(view.key, draw);
  draw();
  const title = element("h3", {}, findingTitles.get(id) ?? id);
  const advice = element("div", {}, title, element("p", {}, remedy), element("code", {}, id));
  return element("article", { class: "finding" }, advice, element("div", {}, list, pages.controls));
}

/** @returns {import("./dom.js").Part | false} */
export function findingsPart() {
  /** @type {Map<string, Finding[]>} */
  const groups = new Map();
  for (const finding of report.findings) {
    const key = finding.id + remedyOf(finding);
    if (!groups.get(key)?.push(finding)) groups.set(key, [finding]);
  }
  // Timer files hold too little for a lack of findings to mean anything.
  if (groups.size === 0 && !report.detailed) return false;
  const clean = element("p", {}, "No findings: no rule saw waste that is worth your time.");
  return {
    id: "findings",
    title: "Findings",
    note: groups.size > 0 ? "What the application could do better, costliest first." : "",
    hint: report.findings.some(({ row }) => row) ? "Click a name for its row." : "",
    content: groups.size > 0 ? [...groups.values()].map(findingCard) : [clean],
  };
}
