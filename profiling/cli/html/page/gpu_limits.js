// A kernel's time does not say whether it could be faster. This part shows what the GPU's counters
// say: how close each kernel came to the limits of the memory and of the arithmetic.
import { nameColumn, numberColumn, timeColumn } from "./columns.js";
import { ratio, report, shortName } from "./data.js";
import { button, element } from "./dom.js";
import { limitsPlot } from "./limits_plot.js";
import { tableTab } from "./table.js";
import { changesToShowListed } from "./tables.js";
import { tabs } from "./tabs.js";
import { bytesText, fixedText, wholePercentText } from "./units.js";
import { goToRow } from "./view_state.js";

/** @typedef {import("./data.js").Span} Span */
/** @typedef {import("./limits_plot.js").PlottedKernel} PlottedKernel */

const mostPlottedKernels = 30;
const limitRowsPerPage = 10;
const mostHeadroom = 100;

/** By verdict: the terminal's words for why a kernel has no figures, and what they mean. */
const reasonsForNoFigures = new Map([
  ["too_short", ["(too short)", "its calls end before the counters have been sampled a few times"]],
  ["overlapped", ["(overlapped)", "another stream ran beside it, and the counters mix both"]],
  ["shared", ["(GPU shared)", "another process used the GPU, and the counters mix both"]],
  ["few_samples", ["(few samples)", "it was sampled too seldom, which a longer run may mend"]],
]);

/** @param {Span} kernel @returns {kernel is PlottedKernel} */
const hasLimitFigures = (kernel) => kernel.limits !== undefined && "headroom" in kernel.limits;

/** @param {Span} kernel */
function verdictText({ limits }) {
  const verdict = limits?.verdict ?? "";
  return reasonsForNoFigures.get(verdict)?.[0] ?? verdict;
}

/** @param {number} factor */
const headroomText = (factor) =>
  factor >= mostHeadroom ? `>${mostHeadroom}x` : `${fixedText(factor, 1)}x`;

/** @param {Span} kernel */
const goToKernel = (kernel) =>
  goToRow("tables", changesToShowListed("kernels", report.kernels.indexOf(kernel)));

/**
 * Blank for a kernel without figures, which sorts below all others.
 * @param {string} title @param {(limits: PlottedKernel["limits"], kernel: Span) => number} figure
 * @param {string} hint @returns {import("./table.js").Column<Span>}
 */
const limitColumn = (title, figure, hint, text = wholePercentText) =>
  numberColumn(
    title,
    (row) => (hasLimitFigures(row) ? figure(row.limits, row) : -1),
    (value) => (value < 0 ? "" : text(value)),
    hint,
  );

/** @type {import("./table.js").Column<Span>[]} */
const sampledKernelColumns = [
  {
    ...nameColumn("Kernel"),
    show: (row) => button("name subject", shortName(row.name), () => goToKernel(row)),
  },
  timeColumn("Time", (row) => row.seconds),
];

/** @type {import("./table.js").Column<Span>[]} */
const limitColumns = [
  { title: "Bound by", value: verdictText },
  limitColumn(
    "Headroom",
    // The headroom of a kernel that kept no unit busy is given as 0.
    (limits) => limits.headroom || mostHeadroom,
    "How many times as fast it would be with its busiest unit at the peak",
    headroomText,
  ),
  limitColumn("Memory", (limits) => limits.memory_share, "The busiest of memory, L2 and L1"),
  limitColumn("Compute", (limits) => limits.compute_share, "A multiprocessor's busiest pipe"),
  limitColumn(
    "Bandwidth",
    (limits) => limits.bytes_per_second,
    "To and from the GPU's memory",
    (rate) => `${bytesText(rate)}/s`,
  ),
  { title: "Busiest unit", value: (row) => (hasLimitFigures(row) ? row.limits.busiest_unit : "") },
];

const unitColumns = [
  limitColumn(
    "A call reads",
    (limits, { calls }) => ratio(limits.read_bytes, calls),
    "From the GPU's memory, past the caches",
    bytesText,
  ),
  limitColumn(
    "A call writes",
    (limits, { calls }) => ratio(limits.written_bytes, calls),
    "To the GPU's memory, past the caches",
    bytesText,
  ),
  limitColumn("Bandwidth", (limits) => limits.bandwidth_share, "Of the memory's peak"),
  limitColumn("L2", (limits) => limits.l2_share, "Of the L2 cache's peak"),
  limitColumn("L1", (limits) => limits.l1_share, "Of the L1 cache's peak"),
  limitColumn("FP64", (limits) => limits.fp64_share, "Of the FP64 pipes' peak"),
  limitColumn("SMs busy", (limits) => limits.active_share, "The multiprocessors that held a warp"),
];

/** @param {Span[]} kernels */
function reasonsNote(kernels) {
  const lines = [...reasonsForNoFigures]
    .filter(([verdict]) => kernels.some(({ limits }) => limits?.verdict === verdict))
    .map(([, [words, meaning]]) => `A kernel marked ${words} has no figures: ${meaning}.`)
    .map((text) => element("li", {}, text));
  return lines.length > 0 && element("ul", { class: "note" }, ...lines);
}

/**
 * @param {string} noun @param {Span[]} rows @param {import("./table.js").Column<Span>[]} columns
 * @param {import("./dom.js").Content} [lead]
 */
const sampledKernelsTab = (noun, rows, columns, lead) =>
  tableTab(`GPU ${noun}`, {
    key: `gpu-limits.${noun}`,
    noun: `GPU ${noun}`,
    rows,
    lead,
    pageSize: limitRowsPerPage,
    columns: [...sampledKernelColumns, ...columns],
  });

/** @param {PlottedKernel[]} kernels */
function plotNote(kernels) {
  const binding = wholePercentText(kernels[0].limits.binding_share);
  const cut = kernels.length > mostPlottedKernels;
  return (
    `A kernel is bound by a unit that it uses to ${binding} of its peak or more. ` +
    `A point's area is its time.${cut ? ` The plot has the ${mostPlottedKernels} longest.` : ""}`
  );
}

/** @returns {import("./dom.js").Part | false} */
export function gpuLimitsPart() {
  const sampled = report.kernels.filter((kernel) => kernel.limits);
  if (sampled.length === 0) return false;
  const measured = sampled.filter(hasLimitFigures).sort((a, b) => b.seconds - a.seconds);
  const hasPlot = measured.length > 0;
  return {
    id: "gpu-limits",
    title: "GPU limits",
    note: hasPlot ? plotNote(measured) : "The GPU's counters gave no kernel figures.",
    hint: "Click a kernel for its row.",
    content: [
      hasPlot && limitsPlot(measured.slice(0, mostPlottedKernels), goToKernel),
      tabs("gpu-limits", [
        ...sampledKernelsTab("limits", sampled, limitColumns, reasonsNote(sampled)),
        ...sampledKernelsTab("units", measured, unitColumns),
      ]),
    ],
  };
}
