// The energy that the run took: in all, by the source that measured it, and in its long regions.
import { numberColumn, shareColumn } from "./columns.js";
import { hasRanks, ratio, report, searchableName } from "./data.js";
import { element, nameLabel } from "./dom.js";
import { tableTab } from "./table.js";
import { joulesText, wattsText } from "./units.js";

/** @typedef {import("./data.js").Energy} Energy */

/** Such as `GPUs`. What no source measures is in no figure. @param {Energy} energy */
export function measuredHardware({ sources }) {
  const hardware = sources.map((source) => source.measures).join(", ");
  return `for ${hardware}${hasRanks ? ", on all ranks" : ""}`;
}

/** For the headline. @param {Energy} energy */
export const energyFigure = (energy) => [
  "Energy",
  joulesText(energy.joules),
  `at a mean of ${wattsText(energy.watts)}\n${measuredHardware(energy)}`,
];

/** @param {Energy} energy */
const energyRows = ({ joules, watts, sources, regions }) => [
  { name: "Whole run", kind: "run", joules, watts },
  ...sources.map((row) => ({ ...row, name: `${row.measures} (${row.source})`, kind: "source" })),
  ...regions.map((row) => ({ ...row, kind: "region" })),
];

export function energyTab() {
  const { energy } = report;
  if (!energy?.joules) return [];
  const note = "Energy is read at most once a second, so only regions that last for seconds have a row.";
  return tableTab("Energy", {
    key: "tables.energy",
    noun: "sources and regions",
    rows: energyRows(energy),
    lead: element("p", { class: "note" }, note),
    columns: [
      {
        title: "Source or region",
        value: (row) => searchableName(row.name),
        show: (row) => (row.kind === "region" ? nameLabel(row.name) : row.name),
      },
      numberColumn(hasRanks ? "Energy, all ranks" : "Energy", (row) => row.joules, joulesText),
      shareColumn("Share of energy", (row) => ratio(row.joules, energy.joules)),
      numberColumn("Mean power", (row) => row.watts, wattsText),
      { title: "Kind", value: (row) => row.kind },
    ],
  });
}
