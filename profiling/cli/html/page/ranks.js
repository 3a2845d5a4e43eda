// How evenly the ranks shared the work.
import { activities } from "./budget_bar.js";
import { chart, roundTicks } from "./chart.js";
import { nameColumn, numberColumn } from "./columns.js";
import { hasSpreads, highest, partNames, ratio, report, whole, wholeTime } from "./data.js";
import { definitions, legend } from "./dom.js";
import { estimated, hasEstimates, isUntimed } from "./estimates.js";
import { tableTab } from "./table.js";
import { tabs } from "./tabs.js";
import { secondsText } from "./units.js";

/** @typedef {import("./data.js").Rank} Rank */

const mostRankBars = 128;
const ranksPerPage = 10;

/**
 * Neighbouring ranks share a bar, which has their highest times: a mean would hide a straggler.
 * @param {Rank[]} ranks
 */
function rankBar(ranks) {
  const longest = highest(ranks, (rank) => rank.seconds);
  const busiest = highest(ranks, (rank) => rank.kernel_seconds);
  const [run, kernels] = [longest.seconds, busiest.kernel_seconds];
  const first = ranks[0].rank;
  const text =
    ranks.length === 1
      ? `Rank ${first}: ${secondsText(kernels)} in kernels, in a ${whole} of ${secondsText(run)}`
      : `Ranks ${first} to ${ranks[ranks.length - 1].rank}: up to ${secondsText(kernels)} in kernels ` +
        `(rank ${busiest.rank}), in ${whole}s of up to ${secondsText(run)} (rank ${longest.rank})`;
  return { first, run, kernels, text };
}

function rankChart() {
  const ranksPerBar = Math.ceil(report.files.length / mostRankBars);
  const count = Math.ceil(report.files.length / ranksPerBar);
  const halfWidth = Math.min(0.42 / count, 0.05);
  const bars = Array.from({ length: count }, (_, index) => ({
    ...rankBar(report.files.slice(index * ranksPerBar, (index + 1) * ranksPerBar)),
    from: (index + 0.5) / count - halfWidth,
    to: (index + 0.5) / count + halfWidth,
  }));
  const top = Math.max(report.rank_seconds.max, report.in_kernels.max) * 1.05;
  const labelled = bars.filter((_, index) => index % Math.ceil(count / 8) === 0);
  return chart({
    title: "Time by rank",
    xTicks: labelled.map((bar) => ({ at: bar.from + halfWidth, text: String(bar.first) })),
    yTicks: roundTicks(top, secondsText, 1e-9),
    layers: [
      { color: "neutral", bars: bars.map((bar) => ({ ...bar, height: ratio(bar.run, top) })) },
      { color: "kernel", bars: bars.map((bar) => ({ ...bar, height: ratio(bar.kernels, top) })) },
    ],
    stops: bars,
    firstStop: bars.indexOf(highest(bars, (bar) => bar.kernels)),
  });
}

const activityRows = Object.entries(report.budget_spreads)
  .filter(([, spread]) => spread.max > 0)
  .map(([activity, rank_seconds]) => ({
    name: activities[/** @type {import("./data.js").Activity} */ (activity)].title,
    rank_seconds,
  }));

/**
 * @param {string} title @param {string} noun
 * @param {{name: string, rank_seconds: import("./data.js").Spread}[]} rows
 */
const imbalanceTab = (title, noun, rows) =>
  tableTab(`By ${title.startsWith("MPI") ? title : title.toLowerCase()}`, {
    key: `ranks.${noun}`,
    noun,
    rows,
    pageSize: ranksPerPage,
    columns: [
      nameColumn(title),
      numberColumn(
        "Max − mean",
        (row) => Math.max(0, row.rank_seconds.max - row.rank_seconds.mean),
        secondsText,
        "What the slowest rank would save if the ranks were even",
      ),
      numberColumn("Min", (row) => row.rank_seconds.min, secondsText, "0 if a rank never ran it"),
      numberColumn("Mean", (row) => row.rank_seconds.mean, secondsText),
      numberColumn("Max", (row) => row.rank_seconds.max, secondsText),
      numberColumn("Slowest rank", (row) => row.rank_seconds.slowest, String),
    ],
  });

function rankTab() {
  /** @type {import("./table.js").Column<Rank>} */
  const inKernels = numberColumn(estimated(partNames[0]), (row) => row.kernel_seconds, secondsText);
  /** @param {Rank} row */
  const outside = (row) => Math.max(0, row.seconds - row.kernel_seconds);
  return tableTab("By rank", {
    key: "ranks.ranks",
    noun: "ranks",
    rows: report.files,
    sortedBy: inKernels,
    pageSize: ranksPerPage,
    columns: [
      { title: "Rank", value: (row) => `rank ${row.rank}` },
      { title: "File", value: (row) => row.path },
      numberColumn(wholeTime, (row) => row.seconds, secondsText),
      inKernels,
      report.outside_kernels !== null && numberColumn(estimated(partNames[1]), outside, secondsText),
    ],
  });
}

/** @param {string} title @param {import("./data.js").Spread} spread */
const spreadFact = (title, { min, mean, max, slowest }) => [
  title,
  `${secondsText(min)} to ${secondsText(max)} (rank ${slowest}), mean ${secondsText(mean)}`,
];

/** @returns {import("./dom.js").Part | false} */
export function ranksPart() {
  if (!hasSpreads) return false;
  const kernels = report.kernels.filter((kernel) => !isUntimed(kernel));
  const caution = hasEstimates ? " GPU times are estimates, which differ by chance too." : "";
  return {
    id: "ranks",
    title: "Ranks",
    note: `A rank with more time in kernels may keep the others waiting.${caution}`,
    content: [
      definitions("facts", [
        spreadFact(wholeTime, report.rank_seconds),
        spreadFact(estimated(partNames[0]), report.in_kernels),
        ...(report.outside_kernels
          ? [spreadFact(estimated(partNames[1]), report.outside_kernels)]
          : []),
      ]),
      rankChart(),
      legend([
        ["kernel", estimated(partNames[0])],
        ["neutral", `Whole ${whole}`],
      ]),
      tabs("ranks", [
        ...imbalanceTab("Kernel", "kernels", kernels),
        ...imbalanceTab("Region", "regions", report.regions),
        ...imbalanceTab("MPI call", "MPI calls", report.mpi_calls),
        ...imbalanceTab("Activity", "activities", activityRows),
        ...rankTab(),
      ]),
    ],
  };
}
