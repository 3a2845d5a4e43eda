// The JSON of `kp report --json`, as far as the page uses it; docs/kp.md gives each key's meaning.
// Calls, bytes and a row's seconds are sums over the ranks.

/**
 * @typedef {{min: number, mean: number, max: number, slowest: number}} Spread
 * @typedef {{id: string, title: string, unit: string, merge: "sum" | "max"}} Metric
 * @typedef {{gpu_margin_seconds?: number, untimed_calls?: number}} Estimated Only in a light run.
 * @typedef {Estimated & {metrics?: Record<string, number>}} Measured
 * @typedef {{calls: number, seconds: number}} Timed
 * @typedef {{file: string | null, line: number | null, function: string, share: number}} Site
 * @typedef {{sites: Site[]}} Placed
 * @typedef {Timed & Measured & Placed & {name: string, kind: string, rank_seconds: Spread,
 *   min: number, p50: number, p99: number, max: number,
 *   thread_efficiency?: number, launch_shapes?: LaunchShape[],
 *   limits?: LimitFigures | {verdict: string},
 *   histogram: {buckets: number[], calls: number[]}}} Span
 *   The times of single calls are null if the histogram is empty.
 * @typedef {Timed & Estimated & {parent: number, kind: string, name_index: number,
 *   bytes?: number, host_seconds?: number}} CallNode
 * @typedef {Timed & Measured & Placed & {name: string, from: string, to: string, from_space: string,
 *   to_space: string, fill: boolean, bytes: number, gpu_seconds: number, empty_calls: number,
 *   onto_itself_calls: number, pageable_bytes: number}} Copy
 * @typedef {Timed & Measured & Placed & {name: string, origin: string, idle_calls: number}} Fence
 * @typedef {Measured & {stream: number, operations: number, mean_seconds: number}} Stream
 * @typedef {{gpu: number, ranks: number, mean_busy_seconds: number, streams: Stream[]}} Gpu
 *   The means are over the ranks that used the GPU.
 * @typedef {{name: string, allocations: number, bytes: number}} ViewBytes
 * @typedef {{allocations: number, bytes: number}} LeakTotal
 * @typedef {ViewBytes & {space: string}} Leak The space is empty if the profile does not say.
 * @typedef {ViewBytes & Measured & Placed & {initialization_seconds: number,
 *   destruction_seconds: number, leaked_allocations: number, leaked_bytes: number}} View
 * @typedef {Measured & {name: string, syncs_to_device: number, syncs_to_host: number,
 *   modifications: number}} DualView
 * @typedef {{space: string, rank: number, peak_bytes: number, peak_seconds: number,
 *   peak_regions: string[], at_peak: ViewBytes[], timeline: [number, number][],
 *   leaked_on_rank: LeakTotal, leaked_on_all_ranks: LeakTotal}} Memory
 * @typedef {{rank: number, path: string, seconds: number, kernel_seconds: number}} Rank
 * @typedef {Placed & {id: string, subject: string, advice: string, evidence: string,
 *   seconds: number, upper_bound: boolean, row?: {list: string, index: number}}} Finding
 * @typedef {{launches: number, seconds: number, grid: number[], block: number[], registers: number,
 *   shared_bytes: number, local_bytes: number, tile_points: number, resident_blocks: number,
 *   occupancy: number, limited_by: string, waves: number}} LaunchShape
 * @typedef {{name: string, architecture: string, multiprocessors: number, memory_bytes: number,
 *   memory_bytes_per_second: number, threads: number, blocks: number, registers: number,
 *   shared_bytes: number}} GpuModel The last four are the limits of one multiprocessor.
 * @typedef {{verdict: string, read_bytes: number, written_bytes: number, bytes_per_second: number,
 *   bandwidth_share: number, l2_share: number, l1_share: number, memory_share: number,
 *   compute_share: number, fp64_share: number, active_share: number, busiest_unit: string,
 *   headroom: number, binding_share: number}} LimitFigures
 * @typedef {{joules: number, watts: number}} EnergyUse Of the whole job.
 * @typedef {EnergyUse & {sources: (EnergyUse & {source: string, measures: string})[],
 *   regions: (EnergyUse & {name: string})[], watts_by_slice: number[]}} Energy
 */

/**
 * The seconds of budgets are the mean rank's. An activity that was not measured is null.
 * @typedef {"kernels" | "copies" | "fences" | "mpi" | "host" | "blocked"} Activity
 * @typedef {Record<Activity, number | null>} Budget
 * @typedef {{activity: Activity, name: string, region: string, seconds: number}} Idle
 * @typedef {{kernels: number, copies: number, idle: number, idle_by: Idle[],
 *   idle_by_region: Idle[]}} GpuBudget
 * @typedef {{name: string, kind: string, calls: number[], seconds: number[]}} SlicedRow
 * @typedef {{slice_seconds: number, budget: Record<Activity, number[] | null>,
 *   gpu_busy: number[] | null, rows: SlicedRow[]}} OverTime
 */

/**
 * @typedef {object} Report
 * @property {string} focus The region that all figures are of, or empty.
 * @property {{from: number, to: number} | null} window The time that all figures are of.
 * @property {boolean} complete
 * @property {boolean} detailed
 * @property {number} ranks
 * @property {"host" | "fenced" | "device" | "launch" | "unknown"} timing
 * @property {object[]} timings
 * @property {string[]} warnings
 * @property {string[]} command
 * @property {Record<string, string>} metadata
 * @property {string} default_device
 * @property {{threads: number, cores: number, gpus: GpuModel[]}} hardware
 * @property {number | null} own_seconds The mean rank's.
 * @property {number} core_wait_seconds The mean rank's.
 * @property {Spread} rank_seconds
 * @property {Budget | null} budget
 * @property {Partial<Record<Activity, Spread>>} budget_spreads
 * @property {GpuBudget | null} gpu_budget
 * @property {OverTime | null} over_time
 * @property {Energy} [energy]
 * @property {{bursts: number, burst_seconds: number, busy_margin_seconds: number}} [gpu_estimates]
 * @property {Spread} in_kernels
 * @property {Spread | null} outside_kernels
 * @property {number} launch_seconds
 * @property {Measured & {launches: number, copies: Timed, fences: Timed, leaked_bytes: number,
 *   leaked_allocations: number, deep_copies: Timed & {bytes: number}, fills: Timed & {bytes: number},
 *   application_fences: Timed, kokkos_fences: Timed}} totals
 * @property {Metric[]} metrics
 * @property {Gpu[]} gpus
 * @property {Span[]} kernels
 * @property {Span[]} regions
 * @property {Span[]} sections
 * @property {Span[]} mpi_calls
 * @property {(Measured & {name: string, seconds: number})[]} host_functions
 * @property {Copy[]} copies
 * @property {Fence[]} fences
 * @property {number} process_peak_bytes 0 if unknown.
 * @property {number | null} process_peak_rank
 * @property {Memory[]} memory
 * @property {Leak[]} leaks
 * @property {View[]} views
 * @property {DualView[]} dual_views
 * @property {Rank[]} files Not all, in a large merged profile.
 * @property {Finding[]} findings
 * @property {CallNode[]} tree With the GPU's times, where it timed the kernels.
 * @property {{name: string, short_name?: string}[]} names
 */

/** @type {Report} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const hasRanks = report.ranks > 1;

/** Within a region or a window, a merged profile has only the ranks' means. */
export const hasSpreads = hasRanks && report.in_kernels.max !== null;

/** What the shares are shares of. */
export const whole = report.focus ? "region" : report.window ? "window" : "run";

export const wholeTime = whole === "run" ? "Run time" : `Time in the ${whole}`;

/** Launch times on any rank must not pass for kernel times, so "launch" wins over "mixed". */
export const timing =
  report.timings.length > 1 && report.timing !== "launch" ? "mixed" : report.timing;

export const isDeviceTimed = timing === "device";

/** Ranks without a GPU would count as idle ones. */
export const gpuBudget = isDeviceTimed ? report.gpu_budget : null;

/** The class that colours a node of the tree, or a row. @param {string} kind */
export const colorOfKind = (kind) =>
  ["region", "copy", "fence", "mpi", "function", "blocked"].includes(kind) ? kind : "kernel";

/** The run's two parts, by how the kernels were timed. */
export const partNames = new Map([
  ["launch", ["In launches", "Outside launches"]],
  ["device", report.focus ? undefined : ["GPU busy", "GPU idle"]],
]).get(timing) ?? ["In kernels", "Outside kernels"];

const shortNames = new Map(report.names.map(({ name, short_name }) => [name, short_name]));

/** @param {string} name */
export const shortName = (name) => shortNames.get(name) ?? name;

/**
 * Both forms, since a short one may hold words that the full one lacks.
 * @param {string} name
 */
export const searchableName = (name) =>
  shortName(name) === name ? name : `${shortName(name)}\n${name}`;

const copiesByName = new Map(report.copies.map((copy) => [copy.name, copy]));

/** @param {string} name As the tree has it. */
export const copyNamed = (name) => copiesByName.get(name);

/** Views that are live in a run that has not ended may yet be freed. */
export const unfreedTitle = report.complete ? "Never freed" : "Not yet freed";

/**
 * The page shows no sum of times over ranks, which a reader would take for elapsed time.
 * @param {number} seconds
 */
export const perRank = (seconds) => seconds / report.ranks;

/** @param {number} part @param {number} all */
export const ratio = (part, all) => (all > 0 ? part / all : 0);

/** @param {number} seconds The mean rank's. */
export const shareOfRun = (seconds) => ratio(seconds, report.rank_seconds.mean);

/** @template T @param {T[]} rows @param {(row: T) => number} value */
export const sumOf = (rows, value) => rows.reduce((sum, row) => sum + value(row), 0);

/**
 * Of several, the first. `rows` is not empty.
 * @template T @param {T[]} rows @param {(row: T) => number} value
 */
export const highest = (rows, value) =>
  rows.reduce((best, row) => (value(row) > value(best) ? row : best));
