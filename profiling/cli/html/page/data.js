// What page_data.cpp writes. Calls, bytes and a row's seconds are sums over the ranks.

/**
 * @typedef {number} Name An index into `Report.names`.
 * @typedef {{min: number, mean: number, max: number, slowest: number}} Spread
 * @typedef {{name: Name, calls: number, seconds: number}} Timed
 * @typedef {{min: number, p50: number, p99: number, max: number, buckets: number[],
 *   calls: number[]}} Durations
 * @typedef {Timed & {kind: string, ranks: Spread, durations?: Durations}} Span
 * @typedef {Timed & {kind: string, parent: number, bytes?: number}} CallNode
 * @typedef {Timed & {from: Name, toSpace: string, fromSpace: string, fill: boolean, bytes: number,
 *   gpuSeconds: number, useless: number}} Copy
 * @typedef {Timed & {origin: string, idle: number}} Fence
 * @typedef {{name: Name, allocations: number, bytes: number}} ViewBytes
 * @typedef {ViewBytes & {initializing: number, destroying: number, leakedAllocations: number,
 *   leakedBytes: number}} View
 * @typedef {{name: Name, toDevice: number, toHost: number, modifications: number}} DualView
 * @typedef {{space: string, rank: number, peakBytes: number, peakSeconds: number,
 *   peakRegions: Name[], atPeak: ViewBytes[], timeline: [number, number][]}} Memory
 * @typedef {{rank: number, source: string, seconds: number, kernelSeconds: number}} Rank
 * @typedef {{id: string, name: Name, evidence: string, remedy: string, seconds: number}} Finding
 */

/**
 * @typedef {object} Report
 * @property {boolean} complete
 * @property {boolean} detailed
 * @property {"host" | "fenced" | "device" | "launch" | "unknown" | "mixed"} timing
 * @property {string[]} warnings
 * @property {string[]} command
 * @property {[string, string][]} metadata
 * @property {number} processPeakBytes 0 if unknown.
 * @property {number} [processPeakRank]
 * @property {Spread} run
 * @property {Spread} inKernels
 * @property {Spread} outsideKernels
 * @property {Rank[]} ranks Not all, in a large merged profile.
 * @property {number} rankCount
 * @property {Finding[]} findings
 * @property {CallNode[]} tree With the GPU's times, where it timed the kernels.
 * @property {number} launchSeconds
 * @property {Timed[]} streams
 * @property {Span[]} kernels
 * @property {Span[]} regions
 * @property {Span[]} sections
 * @property {Copy[]} copies
 * @property {Fence[]} fences
 * @property {View[]} views
 * @property {DualView[]} dualViews
 * @property {Memory[]} memory
 * @property {number} bucketsPerDoubling
 * @property {[string, string?][]} names The short form, and the full one where it differs.
 */

/** @type {Report} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const hasRanks = report.rankCount > 1;

export const isDeviceTimed = report.timing === "device";

/** The run's two parts, by how the kernels were timed. */
export const partNames = new Map([
  ["launch", ["In launches", "Outside launches"]],
  ["device", ["GPU busy", "GPU idle"]],
]).get(report.timing) ?? ["In kernels", "Outside kernels"];

/** @param {Name} name */
export const shortName = (name) => report.names[name][0];

/** @param {Name} name */
export const fullName = (name) => report.names[name][1] ?? shortName(name);

/**
 * Both forms, since a short one may hold words that the full one lacks.
 * @param {Name} name
 */
export const searchableName = (name) => report.names[name].join("\n");

/**
 * The page shows no sum of times over ranks, which a reader would take for elapsed time.
 * @param {number} seconds
 */
export const perRank = (seconds) => seconds / report.rankCount;

/** @param {number} part @param {number} whole */
export const ratio = (part, whole) => (whole > 0 ? part / whole : 0);

/** @param {number} seconds A sum over the ranks. */
export const shareOfRun = (seconds) => ratio(perRank(seconds), report.run.mean);

/** @template T @param {T[]} rows @param {(row: T) => number} value */
export const sumOf = (rows, value) => rows.reduce((sum, row) => sum + value(row), 0);

/**
 * Of several, the first. `rows` is not empty.
 * @template T @param {T[]} rows @param {(row: T) => number} value
 */
export const highest = (rows, value) =>
  rows.reduce((best, row) => (value(row) > value(best) ? row : best));
