// Every row of the report, with a tab for each kind that the run has.
import {
  callsColumn,
  nameColumn,
  numberColumn,
  runShareColumn,
  runTimeColumn,
  timeColumn,
  totalColumn,
} from "./columns.js";
import { fullName, hasRanks, ratio, report, searchableName, shortName } from "./data.js";
import { definitions, element, nameLabel, tabs } from "./dom.js";
import { histogram } from "./histogram.js";
import { table } from "./table.js";
import { bytesText, countText, secondsText } from "./units.js";

/** @typedef {import("./data.js").Span} Span */

/** @param {Span} span */
function spanDetails({ name, calls, seconds, durations, ranks }) {
  const facts = [["Mean call", secondsText(ratio(seconds, calls))]];
  if (durations) {
    facts.push(
      ["Shortest", secondsText(durations.min)],
      ["Median", secondsText(durations.p50)],
      ["99th percentile", secondsText(durations.p99)],
      ["Longest", secondsText(durations.max)],
    );
  }
  if (hasRanks) {
    facts.push(
      ["Fastest rank", secondsText(ranks.min)],
      [`Slowest rank (${ranks.slowest})`, secondsText(ranks.max)],
    );
  }
  return element(
    "div",
    {},
    element("div", { class: "name full" }, fullName(name)),
    definitions("facts", facts),
    durations && histogram(durations),
  );
}

/** @param {string} title @param {string} noun @param {Span[]} rows */
function spanTable(title, noun, rows) {
  const hasDurations = rows.some((row) => row.durations);
  /** @param {string} heading @param {"p50" | "p99"} key @returns {import("./table.js").Column<Span>} */
  const percentile = (heading, key) => ({
    title: heading,
    hint: "Of single calls, to within 4%",
    value: (row) => row.durations?.[key] ?? -1,
    show: (row) => (row.durations ? secondsText(row.durations[key]) : "–"),
  });
  return table({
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
      hasRanks && numberColumn("Time, slowest rank", (row) => row.ranks.max, secondsText),
      callsColumn,
      numberColumn("Mean call", (row) => ratio(row.seconds, row.calls), secondsText),
      hasDurations && percentile("Median", "p50"),
      hasDurations && percentile("p99", "p99"),
      rows === report.kernels && { title: "Kind", value: (row) => row.kind },
    ],
  });
}

/** @type {import("./table.js").Column<import("./data.js").Copy>[]} */
const gpuCopyColumns = [
  timeColumn("On GPU", (row) => row.gpuSeconds),
  numberColumn(
    "Bandwidth",
    (row) => ratio(row.bytes, row.gpuSeconds),
    (rate) => (rate > 0 ? `${bytesText(rate)}/s` : ""),
  ),
];

const copyTable = () =>
  table({
    noun: "copies",
    rows: report.copies,
    sortedBy: runTimeColumn,
    columns: [
      nameColumn("To"),
      {
        title: "From",
        value: (row) => (row.fill ? "(fill)" : searchableName(row.from)),
        show: (row) => (row.fill ? "(fill)" : nameLabel(row.from)),
      },
      {
        title: "Spaces",
        value: (row) => (row.fill ? row.toSpace : `${row.fromSpace} → ${row.toSpace}`),
      },
      runTimeColumn,
      runShareColumn,
      callsColumn,
      totalColumn("Bytes", (row) => row.bytes, bytesText),
      ...(report.streams.length > 0 ? gpuCopyColumns : []),
      totalColumn(
        "Useless",
        (row) => row.useless,
        countText,
        "Calls that were empty or onto their source",
      ),
    ],
  });

const fenceTable = () =>
  table({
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
      totalColumn("Idle", (row) => row.idle, countText, "Calls with no kernel or copy to wait for"),
    ],
  });

const streamTable = () =>
  table({
    noun: "streams",
    rows: report.streams,
    sortedBy: runTimeColumn,
    columns: [
      nameColumn("Stream"),
      runTimeColumn,
      runShareColumn,
      totalColumn("Operations", (row) => row.calls),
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
  return table({
    noun: "Views",
    rows: report.views,
    sortedBy: allocated,
    columns: [
      nameColumn("View"),
      allocated,
      totalColumn("Allocations", (row) => row.allocations),
      timeColumn("Initializing", (row) => row.initializing),
      timeColumn("Destroying", (row) => row.destroying),
    ],
  });
}

function dualViewTable() {
  /** @type {import("./table.js").Column<import("./data.js").DualView>} */
  const toDevice = totalColumn("Syncs to device", (row) => row.toDevice);
  return table({
    noun: "DualViews",
    rows: report.dualViews,
    sortedBy: toDevice,
    columns: [
      nameColumn("DualView"),
      toDevice,
      totalColumn("Syncs to host", (row) => row.toHost),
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
    { title: "Streams", rows: report.streams, make: streamTable },
    { title: "Views", rows: report.views, make: viewTable },
    { title: "DualViews", rows: report.dualViews, make: dualViewTable },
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
