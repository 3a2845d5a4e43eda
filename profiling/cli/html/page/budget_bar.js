// Kernels, copies and fences nest and leave gaps, so their tables do not add up to the run. A budget
// gives each instant to exactly one row, and is drawn as one bar.
import { ratio, sumOf, timing } from "./data.js";
import { cssPercent, element } from "./dom.js";
import { withError } from "./estimates.js";
import { percentText, secondsText } from "./units.js";

/** @typedef {import("./data.js").Activity} Activity */
/** @typedef {{title: string, color: string, seconds: number, error?: string}} BudgetRow */

/** Where kernels run asynchronously, the host's time in them is only that of the launches. */
const kernelActivity =
  new Map([
    ["device", "Launches"],
    ["launch", "Launches"],
    ["mixed", "Kernels and launches"],
  ]).get(timing) ?? "Kernels";

/** @type {Record<Activity, {title: string, color: string}>} */
export const activities = {
  kernels: { title: kernelActivity, color: "kernel" },
  copies: { title: "Copies", color: "copy" },
  fences: { title: "Fences", color: "fence" },
  mpi: { title: "MPI", color: "mpi" },
  host: { title: "Host code", color: "function" },
  blocked: { title: "Blocked", color: "blocked" },
};

/**
 * The host's rows that have any time.
 * @param {(activity: Activity) => number | null} secondsOf Null for what was not measured.
 * @returns {BudgetRow[]}
 */
export const hostRows = (secondsOf) =>
  /** @type {Activity[]} */ (Object.keys(activities))
    .map((activity) => ({ ...activities[activity], seconds: secondsOf(activity) ?? 0 }))
    .filter((row) => row.seconds > 0);

/** @param {string} title @param {BudgetRow[]} rows @param {string} [note] */
export function budgetBar(title, rows, note) {
  const total = sumOf(rows, (row) => row.seconds);
  const shown = rows.filter((row) => row.seconds > 0);
  const segments = shown.map(({ color, seconds }) => {
    const segment = element("div", { class: color });
    segment.style.width = cssPercent(ratio(seconds, total));
    return segment;
  });
  const entries = shown.map((row) =>
    element(
      "li",
      { class: row.color },
      element("span", {}, row.title),
      element("strong", {}, percentText(ratio(row.seconds, total))),
      element("span", {}, withError(secondsText(row.seconds), row.error ?? "")),
    ),
  );
  return element(
    "div",
    { class: "budget", role: "group", "aria-label": title },
    element("h3", {}, title, note && element("small", {}, ` ${note}`)),
    element("div", { class: "segments" }, ...segments),
    element("ul", { class: "legend" }, ...entries),
  );
}
