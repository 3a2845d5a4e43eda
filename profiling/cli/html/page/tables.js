// Every row of the report, with a tab for each kind that the run has.
import {
  callsColumn,
  metricColumns,
  nameColumn,
  numberColumn,
  runTimeColumns,
  timeColumn,
  totalColumn,
} from "./columns.js";
import {
  hasRanks,
  hasSpreads,
  isDeviceTimed,
  perRank,
  ratio,
  report,
  searchableName,
  shortName,
  unfreedTitle,
} from "./data.js";
import { definitions, element, nameLabel } from "./dom.js";
import { energyTab } from "./energy.js";
import {
  dashedWhere,
  errorColumn,
  estimated,
  gpuErrorText,
  hasEstimates,
  isEstimatedKernel,
  isUntimed,
} from "./estimates.js";
import { histogram } from "./histogram.js";
import { launchShapes } from "./launch_shapes.js";
import { overTimeLink } from "./over_time.js";
import { fullSites } from "./sites.js";
import { streamTab } from "./streams.js";
import { changesToShowRow, tableTab } from "./table.js";
import { tabs } from "./tabs.js";
import { bytesText, counted, countText, percentText, secondsText, shareText } from "./units.js";

/** @typedef {import("./data.js").Copy} Copy */
/** @typedef {import("./data.js").Span} Span */

/** The tab of each list of the report. */
const tabTitles = new Map([
  ["kernels", "Kernels"],
  ["regions", "Regions"],
  ["sections", "Sections"],
  ["mpi_calls", "MPI calls"],
  ["host_functions", "Host functions"],
  ["copies", "Copies"],
  ["fences", "Fences"],
  ["views", "Views"],
  ["dual_views", "DualViews"],
]);

/** @param {string} list @param {number} index */
export const changesToShowListed = (list, index) => ({
  "tables.tab": tabTitles.get(list) ?? "",
  ...changesToShowRow(`tables.${list}`, index),
});

/**
 * The tab of a table that ends in a column for each metric that its rows have.
 * @template {import("./data.js").Measured} Row
 * @param {string} list @param {Row[]} rows @param {import("./table.js").Table<Row>["columns"]} columns
 * @param {Partial<import("./table.js").Table<Row>>} [more]
 */
function rowsTab(list, rows, columns, more) {
  const title = tabTitles.get(list) ?? list;
  const noun = /Views$|^MPI/.test(title) ? title : title.toLowerCase();
  const all = [...columns, ...metricColumns(rows)];
  return tableTab(title, { key: `tables.${list}`, noun, rows, columns: all, ...more });
}

/** @param {[string, import("./data.js").Timed & {bytes?: number}][]} totals Each with its title. */
function totalFacts(totals) {
  const facts = totals.flatMap(([title, { calls, seconds, bytes }]) => {
    const time = `${secondsText(perRank(seconds))}${hasRanks ? " per rank" : ""}`;
    const counts = counted(calls, "call") + (bytes ? ` · ${bytesText(bytes)}` : "");
    const text = `${time} · ${shareText(perRank(seconds))} · ${counts}${hasRanks ? " on all ranks" : ""}`;
    return calls > 0 ? [[title, text]] : [];
  });
  return definitions("facts", facts);
}

/** A name that opens details cannot also be a button that expands it. @param {string} name */
const openerLabel = (name) => element("span", { class: "name" }, shortName(name));

/** @param {string} name */
const fullName = (name) => element("div", { class: "name full" }, name);

/**
 * The tab of a table whose rows open to their source lines, if any row has some.
 * @template {import("./data.js").Measured & import("./data.js").Placed} Row
 * @param {string} list @param {Row[]} rows @param {(row: Row) => string} nameOf The first column's.
 * @param {[import("./table.js").Column<Row>, ...(import("./table.js").Column<Row> | false)[]]} columns
 * @param {Partial<import("./table.js").Table<Row>>} [more]
 */
function placedTab(list, rows, nameOf, columns, more) {
  if (rows.every((row) => row.sites.length === 0)) return rowsTab(list, rows, columns, more);
  const [first, ...others] = columns;
  /** @param {Row} row */
  function details(row) {
    const sites =
      fullSites(row.sites) || element("p", { class: "note" }, "No source line is known.");
    return element("div", {}, fullName(nameOf(row)), sites);
  }
  /** @param {Row} row */
  const show = (row) => openerLabel(nameOf(row));
  return rowsTab(list, rows, [{ ...first, show }, ...others], { ...more, details });
}

/** @param {Span} span */
const hasDurations = (span) => span.histogram.buckets.length > 0;

/** A region counts the untimed calls within it, but its own time is exact. @param {Span} span */
const isUntimedKernel = (span) => isEstimatedKernel(span) && isUntimed(span);

const untimedNote = () =>
  element("p", { class: "note" }, "Not timed: it ran only between the bursts that timed the GPU.");

/** A kernel's time leaves out the calls that were not timed. @param {Span} span */
const meanCall = (span) =>
  ratio(span.seconds, span.calls - (isEstimatedKernel(span) ? (span.untimed_calls ?? 0) : 0));

/** @param {Span} span */
const spanErrorText = (span) => (isEstimatedKernel(span) ? gpuErrorText(span, span.seconds) : "");

/** @param {Span} span */
function spanDetails(span) {
  const { name, rank_seconds: ranks } = span;
  const meanTitle = isEstimatedKernel(span) ? estimated("Mean call") : "Mean call";
  const facts = [[meanTitle, secondsText(meanCall(span))]];
  if (hasDurations(span)) {
    facts.push(
      ["Shortest", secondsText(span.min)],
      ["Median", secondsText(span.p50)],
      ["99th percentile", secondsText(span.p99)],
      ["Longest", secondsText(span.max)],
    );
  }
  if (span.thread_efficiency !== undefined)
    facts.push(["Threads busy", percentText(span.thread_efficiency)]);
  if (hasSpreads) {
    facts.push(
      ["Fastest rank", secondsText(ranks.min)],
      [`Slowest rank (${ranks.slowest})`, secondsText(ranks.max)],
    );
  }
  return element(
    "div",
    {},
    fullName(name),
    fullSites(span.sites),
    isUntimedKernel(span) ? untimedNote() : definitions("facts", facts),
    launchShapes(span.launch_shapes ?? []),
    !isUntimedKernel(span) && overTimeLink(name, span.kind),
    hasDurations(span) && histogram(span),
  );
}

/** @param {"kernels" | "regions" | "sections" | "mpi_calls"} list @param {string} title Of one row. */
function spanTab(list, title) {
  const rows = report[list];
  const hasPercentiles = rows.some(hasDurations);
  /** @param {string} heading @param {"p50" | "p99"} key @returns {import("./table.js").Column<Span>} */
  const percentile = (heading, key) => ({
    title: heading,
    hint: "Of single calls, to within 4%",
    value: (row) => row[key] ?? -1,
    show: (row) => (hasDurations(row) ? secondsText(row[key]) : "–"),
  });
  /** @param {import("./table.js").Column<Span>} column */
  const ifTimed = (column) => dashedWhere(column, isUntimedKernel);
  const [time, share] = runTimeColumns.map(ifTimed);
  /** @type {import("./table.js").Table<Span>["columns"]} */
  const columns = [
    { ...nameColumn(title), show: (row) => openerLabel(row.name) },
    time,
    list === "kernels" && errorColumn(spanErrorText),
    share,
    hasSpreads &&
      ifTimed(numberColumn("Time, slowest rank", (row) => row.rank_seconds.max, secondsText)),
    callsColumn,
    ifTimed(numberColumn("Mean call", meanCall, secondsText)),
    hasPercentiles && percentile("Median", "p50"),
    hasPercentiles && percentile("p99", "p99"),
    list === "kernels" && { title: "Kind", value: (row) => row.kind },
  ];
  return rowsTab(list, rows, columns, { details: spanDetails });
}

/** @type {import("./table.js").Table<Copy>["columns"]} */
const gpuCopyColumns = [
  dashedWhere(
    timeColumn(estimated("On GPU"), (row) => row.gpu_seconds),
    (row) => hasEstimates && row.gpu_seconds === 0,
  ),
  errorColumn((row) => gpuErrorText(row, row.gpu_seconds)),
  numberColumn(
    "Bandwidth",
    (row) => ratio(row.bytes, row.gpu_seconds),
    (rate) => (rate > 0 ? `${bytesText(rate)}/s` : ""),
  ),
  { title: "Host side", value: (row) => (row.pageable_bytes > 0 ? "pageable" : "") },
];

const hasGpuTimes = report.gpus.length > 0 || report.copies.some((row) => row.gpu_seconds > 0);

/** @param {Copy} copy */
export const spacesText = ({ fill, from_space, to_space }) =>
  fill ? to_space : `${from_space} → ${to_space}`;

/** @type {[import("./table.js").Column<Copy>, ...import("./table.js").Table<Copy>["columns"]]} */
const copyColumns = [
  { title: "To", value: (row) => searchableName(row.to), show: (row) => nameLabel(row.to) },
  {
    title: "From",
    value: (row) => (row.fill ? "(fill)" : searchableName(row.from)),
    show: (row) => (row.fill ? "(fill)" : nameLabel(row.from)),
  },
  { title: "Spaces", value: spacesText },
  ...runTimeColumns,
  callsColumn,
  totalColumn("Bytes", (row) => row.bytes, bytesText),
  ...(hasGpuTimes ? gpuCopyColumns : []),
  totalColumn(
    "Useless",
    (row) => row.empty_calls + row.onto_itself_calls,
    countText,
    "Calls that were empty or onto their source",
  ),
];

const copyTab = placedTab("copies", report.copies, (row) => row.to, copyColumns, {
  copyOf: (row) => row,
  lead: totalFacts([
    ["Deep copies", report.totals.deep_copies],
    ["Fills", report.totals.fills],
  ]),
});

const fenceTab = placedTab(
  "fences",
  report.fences,
  (row) => row.name,
  [
    nameColumn("Fence"),
    {
      title: "Origin",
      value: (row) => row.origin,
      hint: "All but the application's are Kokkos's own",
    },
    ...runTimeColumns,
    callsColumn,
    totalColumn(
      "Idle",
      (row) => row.idle_calls,
      countText,
      "Calls with no kernel or copy to wait for",
    ),
  ],
  {
    lead: totalFacts([
      ["Application's fences", report.totals.application_fences],
      ["Kokkos's own fences", report.totals.kokkos_fences],
    ]),
  },
);

const hostFunctionTab = rowsTab("host_functions", report.host_functions, [
  nameColumn("Function, by sampling"),
  ...runTimeColumns,
]);

const viewTab = placedTab("views", report.views, (row) => row.name, [
  nameColumn("View"),
  totalColumn("Allocated", (row) => row.bytes, bytesText, "Summed over the allocations"),
  totalColumn("Allocations", (row) => row.allocations),
  report.leaks.length > 0 &&
    totalColumn(
      unfreedTitle,
      (row) => row.leaked_bytes,
      (bytes) => (bytes > 0 ? bytesText(bytes) : ""),
    ),
  timeColumn("Initializing", (row) => row.initialization_seconds),
  timeColumn("Destroying", (row) => row.destruction_seconds),
]);

const dualViewTab = rowsTab("dual_views", report.dual_views, [
  nameColumn("DualView"),
  totalColumn("Syncs to device", (row) => row.syncs_to_device),
  totalColumn("Syncs to host", (row) => row.syncs_to_host),
  totalColumn("Modifications", (row) => row.modifications),
]);

/** @returns {import("./dom.js").Part | false} */
export function tablesPart() {
  const choices = [
    ...spanTab("kernels", "Kernel"),
    ...spanTab("regions", "Region"),
    ...spanTab("sections", "Section"),
    ...spanTab("mpi_calls", "MPI call"),
    ...[hostFunctionTab, copyTab, fenceTab, streamTab, viewTab, dualViewTab].flat(),
    ...energyTab(),
  ];
  if (choices.length === 0) return false;
  return {
    id: "tables",
    title: "Tables",
    note: [
      isDeviceTimed &&
        "Time is on the GPU for its kernels, and on the host for regions, copies and fences.",
      hasEstimates && "A GPU time is an estimate, as is each figure that follows from it.",
    ]
      .filter(Boolean)
      .join(" "),
    hint: "Click a heading to sort, and a name with an arrow for its details.",
    content: [tabs("tables", choices)],
  };
}
