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
import { hasSpreads, ratio, report, searchableName, shortName } from "./data.js";
import { definitions, element, nameLabel, tabs } from "./dom.js";
import { histogram } from "./histogram.js";
import { launchShapes } from "./launch_shapes.js";
import { overTimeLink } from "./over_time.js";
import { fullSites } from "./sites.js";
import { tableTab } from "./table.js";
import { bytesText, countText, percentText, secondsText } from "./units.js";

/** @typedef {import("./data.js").Span} Span */

/** The id under which the streams past the limit are counted together. */
const otherStreams = 2 ** 32 - 1;

const streams = report.gpus.flatMap((gpu) =>
  gpu.streams.map((row) => {
    const stream = row.stream === otherStreams ? "other streams" : `stream ${row.stream}`;
    return { ...row, name: `GPU ${gpu.gpu}, ${stream}` };
  }),
);

/**
 * The tab of a table that ends in a column for each metric that its rows have.
 * @template {import("./data.js").Measured} Row
 * @param {string} title @param {Row[]} rows @param {import("./table.js").Table<Row>["columns"]} columns
 * @param {(row: Row) => Node} [details]
 */
function rowsTab(title, rows, columns, details) {
  const noun = /Views$|^MPI/.test(title) ? title : title.toLowerCase();
  return tableTab(title, { noun, rows, details, columns: [...columns, ...metricColumns(rows)] });
}

/** A name that opens details cannot also be a button that expands it. @param {string} name */
const openerLabel = (name) => element("span", { class: "name" }, shortName(name));

/** @param {string} name */
const fullName = (name) => element("div", { class: "name full" }, name);

/**
 * The tab of a table whose rows open to their source lines, if any row has some.
 * @template {import("./data.js").Measured & import("./data.js").Placed} Row
 * @param {string} title @param {Row[]} rows @param {(row: Row) => string} nameOf The first column's.
 * @param {[import("./table.js").Column<Row>, ...import("./table.js").Column<Row>[]]} columns
 */
function placedTab(title, rows, nameOf, columns) {
  if (rows.every((row) => row.sites.length === 0)) return rowsTab(title, rows, columns);
  const [first, ...others] = columns;
  /** @param {Row} row */
  function details(row) {
    const sites = fullSites(row.sites) || element("p", { class: "note" }, "No source line is known.");
    return element("div", {}, fullName(nameOf(row)), sites);
  }
  /** @param {Row} row */
  const show = (row) => openerLabel(nameOf(row));
  return rowsTab(title, rows, [{ ...first, show }, ...others], details);
}

/** @param {Span} span */
const hasDurations = (span) => span.histogram.buckets.length > 0;

/** @param {Span} span */
function spanDetails(span) {
  const { name, calls, seconds, rank_seconds: ranks } = span;
  const facts = [["Mean call", secondsText(ratio(seconds, calls))]];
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
    definitions("facts", facts),
    launchShapes(span.launch_shapes ?? []),
    overTimeLink(name, span.kind),
    hasDurations(span) && histogram(span),
  );
}

/** @param {string} title @param {Span[]} rows */
function spanTab(title, rows) {
  const hasPercentiles = rows.some(hasDurations);
  /** @param {string} heading @param {"p50" | "p99"} key @returns {import("./table.js").Column<Span>} */
  const percentile = (heading, key) => ({
    title: heading,
    hint: "Of single calls, to within 4%",
    value: (row) => row[key] ?? -1,
    show: (row) => (hasDurations(row) ? secondsText(row[key]) : "–"),
  });
  /** @type {import("./table.js").Table<Span>["columns"]} */
  const columns = [
    { ...nameColumn(title), show: (row) => openerLabel(row.name) },
    ...runTimeColumns,
    hasSpreads && numberColumn("Time, slowest rank", (row) => row.rank_seconds.max, secondsText),
    callsColumn,
    numberColumn("Mean call", (row) => ratio(row.seconds, row.calls), secondsText),
    hasPercentiles && percentile("Median", "p50"),
    hasPercentiles && percentile("p99", "p99"),
    rows === report.kernels && { title: "Kind", value: (row) => row.kind },
  ];
  return rowsTab(`${title}s`, rows, columns, spanDetails);
}

/** @type {import("./table.js").Column<import("./data.js").Copy>[]} */
const gpuCopyColumns = [
  timeColumn("On GPU", (row) => row.gpu_seconds),
  numberColumn(
    "Bandwidth",
    (row) => ratio(row.bytes, row.gpu_seconds),
    (rate) => (rate > 0 ? `${bytesText(rate)}/s` : ""),
  ),
  { title: "Host side", value: (row) => (row.pageable_bytes > 0 ? "pageable" : "") },
];

const hasGpuTimes = streams.length > 0 || report.copies.some((row) => row.gpu_seconds > 0);

const copyTab = placedTab("Copies", report.copies, (row) => row.to, [
  { title: "To", value: (row) => searchableName(row.to), show: (row) => nameLabel(row.to) },
  {
    title: "From",
    value: (row) => (row.fill ? "(fill)" : searchableName(row.from)),
    show: (row) => (row.fill ? "(fill)" : nameLabel(row.from)),
  },
  {
    title: "Spaces",
    value: (row) => (row.fill ? row.to_space : `${row.from_space} → ${row.to_space}`),
  },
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
]);

const fenceTab = placedTab("Fences", report.fences, (row) => row.name, [
  nameColumn("Fence"),
  { title: "Origin", value: (row) => row.origin, hint: "All but the application's are Kokkos's own" },
  ...runTimeColumns,
  callsColumn,
  totalColumn("Idle", (row) => row.idle_calls, countText, "Calls with no kernel or copy to wait for"),
]);

const hostFunctionTab = rowsTab("Host functions", report.host_functions, [
  nameColumn("Function, by sampling"),
  ...runTimeColumns,
]);

const streamTab = rowsTab("Streams", streams, [
  nameColumn("Stream"),
  ...runTimeColumns,
  totalColumn("Operations", (row) => row.operations),
]);

const viewTab = placedTab("Views", report.views, (row) => row.name, [
  nameColumn("View"),
  totalColumn("Allocated", (row) => row.bytes, bytesText, "Summed over the allocations"),
  totalColumn("Allocations", (row) => row.allocations),
  timeColumn("Initializing", (row) => row.initialization_seconds),
  timeColumn("Destroying", (row) => row.destruction_seconds),
]);

const dualViewTab = rowsTab("DualViews", report.dual_views, [
  nameColumn("DualView"),
  totalColumn("Syncs to device", (row) => row.syncs_to_device),
  totalColumn("Syncs to host", (row) => row.syncs_to_host),
  totalColumn("Modifications", (row) => row.modifications),
]);

/** @returns {import("./dom.js").Part | false} */
export function tablesPart() {
  const choices = [
    ...spanTab("Kernel", report.kernels),
    ...spanTab("Region", report.regions),
    ...spanTab("Section", report.sections),
    ...spanTab("MPI call", report.mpi_calls),
    ...[hostFunctionTab, copyTab, fenceTab, streamTab, viewTab, dualViewTab].flat(),
  ];
  if (choices.length === 0) return false;
  return {
    id: "tables",
    title: "Tables",
    note: "Click a heading to sort, and a name with an arrow for its details.",
    content: [tabs(choices)],
  };
}
