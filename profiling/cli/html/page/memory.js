// Each memory space over time, the Views alive at its peak, and what was never freed.
import { chart, roundTicks } from "./chart.js";
import { nameColumn, numberColumn, shareColumn, totalColumn } from "./columns.js";
import { hasRanks, highest, ratio, report } from "./data.js";
import { element, nameLabel, tabs } from "./dom.js";
import { table } from "./table.js";
import { bytesText, counted, countText, secondsText } from "./units.js";

/** @typedef {import("./data.js").Memory} Memory */

const viewsPerPage = 8;
/** A peak that lasts microseconds must still be seen. */
const leastStepWidth = 0.002;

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
const peakTable = ({ at_peak, peak_bytes }) =>
  table({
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

/** @param {Memory} memory */
const spacePanel = (memory) =>
  element(
    "div",
    {},
    peakSentence(memory),
    memory.timeline.length > 0 && memoryChart(memory),
    memory.at_peak.length > 0 && element("h3", {}, "Alive at the peak"),
    memory.at_peak.length > 0 && peakTable(memory),
  );

/** From the Views and not the spaces, which would miss a leak on any rank but the highest. */
function leaks() {
  const rows = report.views.filter((view) => view.leaked_allocations > 0);
  if (rows.length === 0) return [];
  const bytes = bytesText(report.totals.leaked_bytes);
  const allocations = counted(report.totals.leaked_allocations, "allocation");
  const title = report.complete ? "Never freed" : "Not yet freed";
  const scope = hasRanks ? "all spaces and ranks" : "all spaces";
  const total = element("small", {}, `${bytes} in ${allocations}, over ${scope}`);
  return [
    element("h3", {}, `${title} `, total),
    table({
      noun: "unfreed Views",
      rows,
      pageSize: viewsPerPage,
      columns: [
        nameColumn("View"),
        totalColumn("Size", (row) => row.leaked_bytes, bytesText),
        totalColumn("Allocations", (row) => row.leaked_allocations),
      ],
    }),
  ];
}

/** @returns {import("./dom.js").Part | false} */
export function memoryPart() {
  if (report.memory.length === 0) return false;
  const spaces = report.memory.map((memory) => ({
    title: memory.space,
    badge: bytesText(memory.peak_bytes),
    make: () => spacePanel(memory),
  }));
  return {
    id: "memory",
    title: "Memory",
    note: `What Kokkos allocated in each space${hasRanks ? ", on the rank where its peak was highest" : ""}.`,
    content: [tabs(spaces), ...leaks()],
  };
}
