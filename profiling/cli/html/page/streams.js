// Each GPU and its streams. Ranks may each have a GPU of their own, so a time here is the mean over
// the ranks that used that GPU, and not over all.
import { numberColumn, shareColumn, totalColumn } from "./columns.js";
import { hasRanks, report, shareOfRun, whole } from "./data.js";
import { busyErrorText, errorColumn, estimated } from "./estimates.js";
import { tableTab } from "./table.js";
import { countText, secondsText } from "./units.js";

/**
 * @typedef {{gpu: import("./data.js").Gpu, name: string, seconds: number, operations: number}} StreamRow
 *   A whole GPU's row has no count of operations, and so -1.
 */

/** The id under which the streams past the limit are counted together. */
const otherStreams = 2 ** 32 - 1;

/** @type {StreamRow[]} */
const streamRows = report.gpus.flatMap((gpu) => [
  { gpu, name: `GPU ${gpu.gpu}`, seconds: gpu.mean_busy_seconds, operations: -1 },
  ...gpu.streams.map(({ stream, mean_seconds, operations }) => ({
    gpu,
    name: `GPU ${gpu.gpu}, ${stream === otherStreams ? "other streams" : `stream ${stream}`}`,
    seconds: mean_seconds,
    operations,
  })),
]);

/** @type {import("./table.js").Column<StreamRow>} */
const streamName = { title: "GPU or stream", value: (row) => row.name };

export const streamTab = tableTab("Streams", {
  key: "tables.streams",
  noun: "streams",
  rows: streamRows,
  sortedBy: streamName,
  columns: [
    streamName,
    hasRanks && numberColumn("Used by ranks", (row) => row.gpu.ranks, countText),
    numberColumn(
      estimated(hasRanks ? "Busy, mean of those" : "Busy"),
      (row) => row.seconds,
      secondsText,
      "Streams can overlap, and a GPU is busy while any of them is",
    ),
    // A stream has no margin of its own, and so gets the relative error of all busy time.
    errorColumn(() => busyErrorText(report.in_kernels.mean)),
    shareColumn(`Share of ${whole}`, (row) => shareOfRun(row.seconds)),
    totalColumn(
      "Operations",
      (row) => row.operations,
      (count) => (count < 0 ? "" : countText(count)),
    ),
  ],
});
