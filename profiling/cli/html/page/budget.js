// Where the run's time went on the host and on the GPU, and what the host did while the GPU idled.
import { activities, budgetBar, hostRows } from "./budget_bar.js";
import { nameColumn, numberColumn, shareColumn } from "./columns.js";
import {
  copyNamed,
  gpuBudget,
  hasRanks,
  report,
  searchableName,
  shareOfRun,
  whole,
} from "./data.js";
import { element, nameLabel } from "./dom.js";
import { busyErrorText, estimated, withError } from "./estimates.js";
import { tableTab } from "./table.js";
import { tabs } from "./tabs.js";
import { secondsText, shareText } from "./units.js";

/** @typedef {import("./data.js").Idle} Idle */

const idleRowsPerPage = 5;

/** @param {string} title @param {Idle[]} rows @param {boolean} withNames */
const idleTab = (title, rows, withNames) =>
  tableTab(title, {
    key: withNames ? "budget.names" : "budget.regions",
    noun: "idle times",
    rows,
    copyOf: (row) => (row.activity === "copies" ? copyNamed(row.name) : undefined),
    pageSize: idleRowsPerPage,
    columns: [
      { title: "Host's activity", value: (row) => activities[row.activity].title },
      withNames && nameColumn("Name"),
      {
        title: "Region",
        value: (row) => searchableName(row.region),
        show: (row) => (row.region ? nameLabel(row.region) : "(outside all regions)"),
      },
      numberColumn(estimated("GPU idle"), (row) => row.seconds, secondsText),
      shareColumn(`Share of ${whole}`, (row) => shareOfRun(row.seconds)),
    ],
  });

/** @param {import("./data.js").GpuBudget} budget */
function gpuBudgetContent({ kernels, copies, idle, idle_by, idle_by_region }) {
  const rows = [
    { title: "Kernels", color: "kernel", seconds: kernels },
    { title: "Copies", color: "copy", seconds: copies },
    { title: "Idle", color: "neutral", seconds: idle, error: busyErrorText(idle) },
  ];
  const busy = report.in_kernels.mean;
  const time = withError(secondsText(busy), busyErrorText(busy));
  const bar = budgetBar(estimated("On the GPU"), rows, `busy for ${time}, ${shareText(busy)}`);
  if (idle_by.length === 0) return [bar];
  return [
    bar,
    element("h3", {}, "What the host did while the GPU was idle"),
    tabs("budget", [
      ...idleTab("By region", idle_by_region, false),
      ...idleTab("By name", idle_by, true),
    ]),
  ];
}

/** @param {import("./data.js").Budget} budget */
function unmeasuredNote({ mpi, blocked }) {
  const missing = [mpi === null && "time in MPI", blocked === null && "blocked time"];
  const names = missing.filter(Boolean).join(" and ");
  const text = `Not measured, and so counted as host code: ${names}.`;
  return names && element("p", { class: "note" }, text);
}

/** @returns {import("./dom.js").Part | false} */
export function budgetPart() {
  const { budget } = report;
  if (!budget) return false;
  const rows = hostRows((activity) => budget[activity]);
  if (rows.length === 0) return false;
  return {
    id: "budget",
    title: "Budget",
    note: `Parts that do not overlap, and add up to the ${whole}${hasRanks ? " on the mean rank" : ""}.`,
    content: [
      budgetBar("On the host", rows),
      unmeasuredNote(budget),
      ...(gpuBudget ? gpuBudgetContent(gpuBudget) : []),
    ],
  };
}
