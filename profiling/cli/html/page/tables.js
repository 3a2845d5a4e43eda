// Every row of the report, with a tab for each kind that the run has.
import {
  callsColumn,
  metricColumns,
  nameColumn,
  numberColumn,
  runShareColumn,
  runTimeColumn,
  timeColumn,
  totalColumn,
} from "./columns.js";
import { hasSpreads, ratio, report, searchableName, shortName } from "./data.js";
import { definitions, element, nameLabel, tabs } from "./dom.js";
import { histogram } from "./histogram.js";
import { table } from "./table.js";
import { bytesText, countText, secondsText } from "./units.js";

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
 * A table that ends in a column for each metric that its rows have.
 * @template {import("./data.js").Measured} Row
 * @param {import("./table.js").Table<Row>} options
 */
const tableWithMetrics = (options) =>
  table({ ...options, columns: [...options.columns, ...metricColumns(options.rows)] });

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
  if (hasSpreads) {
    facts.push(
      ["Fastest rank", secondsText(ranks.min)],
      [`Slowest rank (${ranks.slowest})`, secondsText(ranks.max)],
    );
  }
  return element(
    "div",
    {},
    element("div", { class: "name full" }, name),
    definitions("facts", facts),
    hasDurations(span) && histogram(span),
  );
}

/** @param {string} title @param {string} noun @param {Span[]} rows */
function spanTable(title, noun, rows) {
  const hasPercentiles = rows.some(hasDurations);
  /** @param {string} heading @param {"p50" | "p99"} key @returns {import("./table.js").Column<Span>} */
  const percentile = (heading, key) => ({
    title: heading,
    hint: "Of single calls, to within 4%",
    value: (row) => row[key] ?? -1,
    show: (row) => (hasDurations(row) ? secondsText(row[key]) : "–"),
  });
  return tableWithMetrics({
    noun,
    rows,
    sortedBy: runTimeColumn,
    details: spanDetails,
    columns: [
      {
        ...nameColumn(title),
        show: (row) => element("span", { class: "name" }, shortName(row.name)),
      },
      runTimeColumn,
      runShareColumn,
      hasSpreads && numberColumn("Time, slowest rank", (row) => row.rank_seconds.max, secondsText),
      callsColumn,
      numberColumn("Mean call", (row) => ratio(row.seconds, row.calls), secondsText),
      hasPercentiles && percentile("Median", "p50"),
      hasPercentiles && percentile("p99", "p99"),
      rows === report.kernels && { title: "Kind", value: (row) => row.kind },
    ],
  });
}

/** @type {import("./table.js").Column<import("./data.js").Copy>[]} */
const gpuCopyColumns = [
  timeColumn("On GPU", (row) => row.gpu_seconds),
  numberColumn(
    "Bandwidth",
    (row) => ratio(row.bytes, row.gpu_seconds),
    (rate) => (rate > 0 ? `${bytesText(rate)}/s` : ""),
  ),
];

const hasGpuTimes = streams.length > 0 || report.copies.some((row) => row.gpu_seconds > 0);

const copyTable = () =>
  tableWithMetrics({
    noun: "copies",
    rows: report.copies,
    sortedBy: runTimeColumn,
    columns: [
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
      runTimeColumn,
      runShareColumn,
      callsColumn,
      totalColumn("Bytes", (row) => row.bytes, bytesText),
      ...(hasGpuTimes ? gpuCopyColumns : []),
      totalColumn(
        "Useless",
        (row) => row.empty_calls + row.onto_itself_calls,
        countText,
        "Calls that were empty or onto their source",
      ),
    ],
  });

const fenceTable = () =>
  tableWithMetrics({
    noun: "fences",
    rows: report.fences,
    sortedBy: runTimeColumn,
    columns: [
      nameColumn("Fence"),
      {
        title: "Origin",
        value: (row) => row.origin,
        hint: "All but the application's are Kokkos's own",
      },
      runTimeColumn,
      runShareColumn,
      callsColumn,
      totalColumn(
        "Idle",
        (row) => row.idle_calls,
        countText,
        "Calls with no kernel or copy to wait for",
      ),
    ],
  });

const streamTable = () =>
  tableWithMetrics({
    noun: "streams",
    rows: streams,
    sortedBy: runTimeColumn,
    columns: [
      nameColumn("Stream"),
      runTimeColumn,
      runShareColumn,
      totalColumn("Operations", (row) => row.operations),
    ],
  });

function viewTable() {
  /** @type {import("./table.js").Column<import("./data.js").View>} */
  const allocated = totalColumn(
    "Allocated",
    (row) => row.bytes,
    bytesText,
    "Summed over the allocations",
  );
  return tableWithMetrics({
    noun: "Views",
    rows: report.views,
    sortedBy: allocated,
    columns: [
      nameColumn("View"),
      allocated,
      totalColumn("Allocations", (row) => row.allocations),
      timeColumn("Initializing", (row) => row.initialization_seconds),
      timeColumn("Destroying", (row) => row.destruction_seconds),
    ],
  });
}

function dualViewTable() {
  /** @type {import("./table.js").Column<import("./data.js").DualView>} */
  const toDevice = totalColumn("Syncs to device", (row) => row.syncs_to_device);
  return tableWithMetrics({
    noun: "DualViews",
    rows: report.dual_views,
    sortedBy: toDevice,
    columns: [
      nameColumn("DualView"),
      toDevice,
      totalColumn("Syncs to host", (row) => row.syncs_to_host),
      totalColumn("Modifications", (row) => row.modifications),
    ],
  });
}

/** @returns {import("./dom.js").Part | false} */
export function tablesPart() {
  const { kernels, regions, sections } = report;
  const choices = [
    { title: "Kernels", rows: kernels, make: () => spanTable("Kernel", "kernels", kernels) },
    { title: "Regions", rows: regions, make: () => spanTable("Region", "regions", regions) },
    { title: "Sections", rows: sections, make: () => spanTable("Section", "sections", sections) },
    { title: "Copies", rows: report.copies, make: copyTable },
    { title: "Fences", rows: report.fences, make: fenceTable },
    { title: "Streams", rows: streams, make: streamTable },
    { title: "Views", rows: report.views, make: viewTable },
    { title: "DualViews", rows: report.dual_views, make: dualViewTable },
  ].filter(({ rows }) => rows.length > 0);
  if (choices.length === 0) return false;
  const opens = report.detailed ? "full name and histogram" : "full name";
  return {
    id: "tables",
    title: "Tables",
    note: `Click a heading to sort, and a kernel or region for its ${opens}.`,
    content: [tabs(choices.map((choice) => ({ ...choice, badge: countText(choice.rows.length) })))],
  };
}
