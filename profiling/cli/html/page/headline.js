// The top of the page: which run this is, what to beware of, and its main figures.
import { metricText, metricTitle, metricValue } from "./columns.js";
import {
  gpuBudget,
  hasRanks,
  isDeviceTimed,
  partNames,
  perRank,
  ratio,
  report,
  timing,
  wholeTime,
} from "./data.js";
import { definitions, element } from "./dom.js";
import { energyFigure } from "./energy.js";
import { busyErrorText, estimated, gpuErrorText, hasEstimates } from "./estimates.js";
import { bytesText, counted, countText, percentText, secondsText, shareText } from "./units.js";

export const programName = report.command[0]?.split("/").pop() || "Kokkos run";

function subtitle() {
  const version = report.metadata["Kokkos Version"];
  const facts = [
    counted(report.ranks, "rank"),
    report.window && `${secondsText(report.window.from)} to ${secondsText(report.window.to)}`,
    report.default_device,
    version && `Kokkos ${version}`,
    hasEstimates && "GPU times are estimates",
    !report.detailed && "from timer files",
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @param {string} title @param {import("./data.js").Spread} spread */
function partOfRun(title, { mean }) {
  // Within a region, only the kernels' own time is known, and not the GPU's busy time.
  const error = report.focus
    ? gpuErrorText(report.totals, mean * report.ranks)
    : busyErrorText(mean);
  const notes = [error, hasRanks && "mean rank", shareText(mean)];
  return [estimated(title), secondsText(mean), notes.filter(Boolean).join("\n")];
}

/** @param {string} title @param {import("./data.js").Timed} total */
function traffic(title, { calls, seconds }) {
  const time = secondsText(perRank(seconds));
  return [title, countText(calls), hasRanks ? `on all ranks\n${time} per rank` : `taking ${time}`];
}

/** @param {string} title @param {number} sum Over the ranks. */
function hostWait(title, sum) {
  const seconds = perRank(sum);
  const share = percentText(ratio(seconds, report.in_kernels.mean));
  const ofBusy = `\n${share} of ${hasEstimates ? "estimated " : ""}GPU busy`;
  return [title, secondsText(seconds), shareText(seconds) + (report.focus ? "" : ofBusy)];
}

function figures() {
  const { rank_seconds: run, memory, totals } = report;
  const launches = counted(totals.launches, "kernel launch", "kernel launches");
  const longest = `longest rank (${run.slowest})\nmean ${secondsText(run.mean)}`;
  const entries = [
    [
      report.complete ? wholeTime : `${wholeTime} so far`,
      secondsText(run.max),
      hasRanks ? longest : launches,
    ],
  ];
  // A budget tells the time in kernels better, but the host's has none of a GPU's time.
  const hasKernelsInBudget = isDeviceTimed ? gpuBudget : report.budget && timing !== "mixed";
  if (!hasKernelsInBudget) {
    entries.push(partOfRun(partNames[0], report.in_kernels));
    if (report.outside_kernels) entries.push(partOfRun(partNames[1], report.outside_kernels));
  }
  if (isDeviceTimed) {
    entries.push(hostWait("Host in fences", totals.fences.seconds));
    entries.push(hostWait("Host in launches", report.launch_seconds));
  }
  if (memory.length > 0) {
    const { peak_bytes, space, rank } = memory[0];
    const where = hasRanks ? `in ${space}\nhighest rank (${rank})` : `in ${space}`;
    entries.push(["Peak memory", bytesText(peak_bytes), where]);
  }
  if (report.process_peak_bytes > 0) {
    const rank = report.process_peak_rank === null ? "" : ` (${report.process_peak_rank})`;
    const where = hasRanks ? `resident\nhighest rank${rank}` : "resident";
    entries.push(["Peak of the process", bytesText(report.process_peak_bytes), where]);
  }
  if (report.energy) entries.push(energyFigure(report.energy));
  if (report.copies.length > 0) entries.push(traffic("Copies and fills", totals.copies));
  if (report.fences.length > 0) entries.push(traffic("Fences", totals.fences));
  for (const metric of report.metrics)
    entries.push([metricTitle(metric), metricText(metricValue(totals, metric), metric)]);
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
