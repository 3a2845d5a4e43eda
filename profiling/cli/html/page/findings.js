// The findings, costliest first. Those with the same remedy share a card, which gives it once.
import { hasRanks, report } from "./data.js";
import { element, fill, nameLabel } from "./dom.js";
import { overTimeLink } from "./over_time.js";
import { briefSites } from "./sites.js";
import { pager } from "./table.js";
import { secondsText, shareText } from "./units.js";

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
  ["poor-tile", "Tiles that are too small"],
  ["pageable-copy", "Copies through pageable memory"],
  ["gpu-idle", "The GPU waits for the host"],
  ["host-code", "Serial host code"],
  ["oversubscribed", "More threads than cores"],
  ["thread-imbalance", "Uneven threads"],
]);

/** @param {Finding} finding */
const remedyOf = ({ advice, evidence }) => advice.slice(evidence.length + 1);

/** @param {Finding} finding */
function findingLine({ id, subject, evidence, seconds, upper_bound, sites }) {
  const saves = `Saves ${upper_bound ? "at most" : "about"}`;
  const cost = `${saves} ${secondsText(seconds)}${hasRanks ? " per rank" : ""}, ${shareText(seconds)}`;
  return element(
    "li",
    {},
    nameLabel(subject),
    element("span", { class: "note" }, evidence),
    seconds > 0 && element("span", { class: "cost" }, cost),
    id === "slowdown" && overTimeLink(subject),
    briefSites(sites),
  );
}

/** @param {Finding[]} findings */
function findingCard(findings) {
  const { id } = findings[0];
  const remedy = remedyOf(findings[0]);
  const list = element("ul");
  const pages = pager(findingsPerCard, (from, to) => {
    fill(list, ...findings.slice(from, to).map(findingLine));
  });
  pages.restart(findings.length);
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
    content: groups.size > 0 ? [...groups.values()].map(findingCard) : [clean],
  };
}
