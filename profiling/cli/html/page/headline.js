// The top of the page: which run this is, what to beware of, and its main figures.
import { hasRanks, isDeviceTimed, partNames, perRank, ratio, report, sumOf } from "./data.js";
import { definitions, element } from "./dom.js";
import { bytesText, counted, countText, percentText, secondsText } from "./units.js";

export const programName = report.command[0]?.split("/").pop() || "Kokkos run";

function subtitle() {
  const metadata = new Map(report.metadata);
  const version = metadata.get("Kokkos Version");
  const facts = [
    counted(report.rankCount, "rank"),
    metadata.get("Default Device"),
    version && `Kokkos ${version}`,
    !report.detailed && "from timer files",
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @param {string} title @param {import("./data.js").Spread} spread */
function partOfRun(title, { mean }) {
  const share = percentText(ratio(mean, report.run.mean));
  return [title, secondsText(mean), `${hasRanks ? "mean rank\n" : ""}${share} of the run`];
}

/** @param {string} title @param {import("./data.js").Timed[]} rows */
function traffic(title, rows) {
  const calls = countText(sumOf(rows, (row) => row.calls));
  const time = secondsText(perRank(sumOf(rows, (row) => row.seconds)));
  return [title, calls, hasRanks ? `on all ranks\n${time} per rank` : `taking ${time}`];
}

/** @param {string} title @param {number} sum Over the ranks. */
function hostWait(title, sum) {
  const seconds = perRank(sum);
  const ofRun = percentText(ratio(seconds, report.run.mean));
  const ofBusy = percentText(ratio(seconds, report.inKernels.mean));
  return [title, secondsText(seconds), `${ofRun} of the run\n${ofBusy} of GPU busy`];
}

function figures() {
  const { run, memory, copies, fences } = report;
  const calls = sumOf(report.kernels, (row) => (row.kind === "external" ? 0 : row.calls));
  const launches = counted(calls, "kernel launch", "kernel launches");
  const longest = `longest rank (${run.slowest})\nmean ${secondsText(run.mean)}`;
  const entries = [
    [
      report.complete ? "Run time" : "Run time so far",
      secondsText(run.max),
      hasRanks ? longest : launches,
    ],
    partOfRun(partNames[0], report.inKernels),
    partOfRun(partNames[1], report.outsideKernels),
  ];
  if (isDeviceTimed) {
    const inFences = sumOf(fences, (row) => row.seconds);
    entries.push(hostWait("Host in fences", inFences));
    entries.push(hostWait("Host in launches", report.launchSeconds));
  }
  if (memory.length > 0) {
    const { peakBytes, space, rank } = memory[0];
    const where = hasRanks ? `in ${space}\nhighest rank (${rank})` : `in ${space}`;
    entries.push(["Peak memory", bytesText(peakBytes), where]);
  }
  if (report.processPeakBytes > 0) {
    const rank = report.processPeakRank === undefined ? "" : ` (${report.processPeakRank})`;
    const where = hasRanks ? `resident\nhighest rank${rank}` : "resident";
    entries.push(["Peak of the process", bytesText(report.processPeakBytes), where]);
  }
  if (copies.length > 0) entries.push(traffic("Copies and fills", copies));
  if (fences.length > 0) entries.push(traffic("Fences", fences));
  return definitions("figures", entries);
}

export function headline() {
  const warnings = report.warnings.map((warning) => element("li", {}, warning));
  return element(
    "header",
    { id: "top" },
    element("h1", {}, programName),
    element("p", { class: "note" }, subtitle()),
    warnings.length > 0 &&
      element("ul", { class: "warnings", "aria-label": "Warnings" }, ...warnings),
    figures(),
  );
}
