// Each memory space over time, the Views alive at its peak, and what was never freed.
import { chart, roundTicks } from "./chart.js";
import { nameColumn, numberColumn, shareColumn, totalColumn } from "./columns.js";
import { hasRanks, highest, ratio, report, unfreedTitle } from "./data.js";
import { element, nameLabel } from "./dom.js";
import { changesToShowRow, table } from "./table.js";
import { tabs } from "./tabs.js";
import { bytesText, counted, countText, secondsText } from "./units.js";

/** @typedef {import("./data.js").Memory} Memory */

const viewsPerPage = 8;
/** A peak that lasts microseconds must still be seen. */
const leastStepWidth = 0.002;
/** The tab for leaks whose space an older merged profile does not give. */
const unknownSpace = "Unknown space";

/** Stands for a space in the address. The unknown one is -1. @param {string} space */
const spaceIndex = (space) => report.memory.findIndex((memory) => memory.space === space);

/** @param {Memory} memory */
function memoryChart({ space, rank, peak_bytes, timeline }) {
  const runSeconds = report.files.find((row) => row.rank === rank)?.seconds ?? 0;
  const end = Math.max(runSeconds, timeline[timeline.length - 1][0]);
  const top = peak_bytes * 1.05;
  const steps = timeline.map(([seconds, bytes], index) => ({
    from: ratio(seconds, end),
    to: ratio(timeline[index + 1]?.[0] ?? end, end),
    height: ratio(bytes, top),
    text: `${bytesText(bytes)} at ${secondsText(seconds)}`,
  }));
  const bars = steps.map((step) => ({
    ...step,
    to: Math.max(step.to, step.from + leastStepWidth),
  }));
  const byteUnit = 1024 ** Math.floor(Math.log2(Math.max(1, top / 2)) / 10);
  return chart({
    title: `Memory in ${space} over time`,
    xTicks: roundTicks(end, secondsText, 1e-9),
    yTicks: roundTicks(top, bytesText, byteUnit),
    layers: [{ color: "memory", bars }],
    stops: steps,
    hasSteps: true,
    firstStop: steps.indexOf(highest(steps, (step) => step.height)),
  });
}

/** @param {Memory} memory */
function peakSentence({ rank, peak_bytes, peak_seconds, peak_regions }) {
  return element(
    "p",
    { class: "peak" },
    "Peak of ",
    element("strong", {}, bytesText(peak_bytes)),
    ` (${counted(peak_bytes, "byte")}) at ${secondsText(peak_seconds)}`,
    hasRanks && ` on rank ${rank}`,
    ...peak_regions.flatMap((region, index) => [index === 0 ? ", in " : " › ", nameLabel(region)]),
  );
}

/** @param {Memory} memory */
const peakTable = ({ space, at_peak, peak_bytes }) =>
  table({
    key: `memory.peak-${spaceIndex(space)}`,
    noun: "Views at the peak",
    rows: at_peak,
    pageSize: viewsPerPage,
    columns: [
      nameColumn("View"),
      numberColumn("Size", (row) => row.bytes, bytesText),
      shareColumn("Share of peak", (row) => ratio(row.bytes, peak_bytes)),
      numberColumn("Allocations", (row) => row.allocations, countText),
    ],
  });

/** @param {string} space */
const leaksIn = (space) => report.leaks.filter((leak) => leak.space === space);

/** @param {string} space */
const leakTableKey = (space) => `memory.leaks-${spaceIndex(space)}`;

/** @param {import("./data.js").Leak} leak */
export const changesToShowLeak = (leak) => ({
  "memory.tab": spaceIndex(leak.space) < 0 ? unknownSpace : leak.space,
  ...changesToShowRow(leakTableKey(leak.space), leaksIn(leak.space).indexOf(leak)),
});

/** @param {string} space */
const leakTable = (space) =>
  table({
    key: leakTableKey(space),
    noun: "unfreed Views",
    rows: leaksIn(space),
    pageSize: viewsPerPage,
    columns: [
      nameColumn("View"),
      totalColumn("Size", (row) => row.bytes, bytesText),
      totalColumn("Allocations", (row) => row.allocations),
    ],
  });

/** Of all ranks, since a leak need not be on the one with the highest peak. @param {Memory} memory */
function leakContent({ space, rank, leaked_on_all_ranks: all, leaked_on_rank: onRank }) {
  if (all.allocations === 0) return [];
  const scope = hasRanks ? ` on all ranks, and ${bytesText(onRank.bytes)} on rank ${rank}` : "";
  const total = `${bytesText(all.bytes)} in ${counted(all.allocations, "allocation")}${scope}`;
  const title = `${unfreedTitle} in ${space} `;
  return [element("h3", {}, title, element("small", {}, total)), leakTable(space)];
}

/** @param {Memory} memory */
const spacePanel = (memory) =>
  element(
    "div",
    {},
    peakSentence(memory),
    memory.timeline.length > 0 && memoryChart(memory),
    memory.at_peak.length > 0 && element("h3", {}, "Alive at the peak"),
    memory.at_peak.length > 0 && peakTable(memory),
    ...leakContent(memory),
  );

function unknownSpaceTab() {
  const leak = report.leaks.find(({ space }) => spaceIndex(space) < 0);
  if (!leak) return [];
  const why = element("small", {}, "This older merged profile does not say in which space.");
  const make = () =>
    element("div", {}, element("h3", {}, `${unfreedTitle} `, why), leakTable(leak.space));
  return [{ title: unknownSpace, badge: "", make }];
}

/** @returns {import("./dom.js").Part | false} */
export function memoryPart() {
  if (report.memory.length === 0) return false;
  const spaces = report.memory.map((memory) => ({
    title: memory.space,
    badge: bytesText(memory.peak_bytes),
    make: () => spacePanel(memory),
  }));
  const scope = hasRanks ? "all spaces and ranks" : "all spaces";
  const leaked = ` ${unfreedTitle}, over ${scope}: ${bytesText(report.totals.leaked_bytes)}.`;
  return {
    id: "memory",
    title: "Memory",
    note:
      `What Kokkos allocated in each space${hasRanks ? ", on the rank where its peak was highest" : ""}.` +
      (report.leaks.length > 0 ? leaked : ""),
    content: [tabs("memory", [...spaces, ...unknownSpaceTab()])],
  };
}
