// How long the single calls of a kernel, region or section took, on a logarithmic axis.
import { chart, roundTicks } from "./chart.js";
import { highest, isDeviceTimed, sumOf } from "./data.js";
import { element } from "./dom.js";
import { isEstimatedKernel } from "./estimates.js";
import { counted, countText, percentText, secondsText } from "./units.js";

const bucketsPerDoubling = 16;
const mostBins = 48;
/** Keeps a narrow spread from filling the chart, where it would look like a wide one. */
const leastBins = 24;
/** One slow call among a million must still be seen. */
const leastBarHeight = 0.02;

/**
 * A bucket holds the durations nearest to its index, so it begins half a step before.
 * @param {number} bucket
 */
const bucketStart = (bucket) => 2 ** ((bucket - 0.5) / bucketsPerDoubling) * 1e-9;

/** @param {number} from @param {number} to In seconds. */
function logarithmicTicks(from, to) {
  const decades = Math.log10(to / from);
  const factors = decades > 2.2 ? [1] : decades > 0.9 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const ticks = [];
  for (
    let power = Math.floor(Math.log10(from));
    10 ** power < to;
    power += Math.ceil(decades / 6)
  ) {
    for (const seconds of factors.map((factor) => factor * 10 ** power)) {
      const at = Math.log10(seconds / from) / decades;
      if (at >= 0 && at <= 1) ticks.push({ at, text: secondsText(seconds) });
    }
  }
  return ticks;
}

/**
 * A GPU times only the launches that give it work, so the bars can hold fewer calls than the row.
 * @param {import("./data.js").Span} row
 */
function missingCallsNote({ kind, calls, histogram: timed }) {
  const missing = calls - sumOf(timed.calls, Number);
  const isGpuKernel = isDeviceTimed && ["for", "reduce", "scan"].includes(kind);
  const reason = isGpuKernel
    ? "gave the GPU no work, as with an empty range"
    : "were not timed one by one";
  const text = `The bars leave out ${countText(missing)} of the ${counted(calls, "call")}, which ${reason}.`;
  return missing > 0 && element("p", { class: "note" }, text);
}

/** @param {import("./data.js").Span} row */
function burstCallsNote({ calls, histogram: timed }) {
  const seen = `${countText(sumOf(timed.calls, Number))} of the ${counted(calls, "call")}`;
  const text = `The bars, percentiles and extremes hold only the calls that bursts saw: ${seen}.`;
  return element("p", { class: "note" }, text);
}

/** @param {import("./data.js").Span} row */
function histogramChart({ histogram: { buckets, calls }, min, max }) {
  const last = buckets[buckets.length - 1];
  const span = last - buckets[0] + 1;
  const bucketsPerBin = Math.ceil(span / mostBins);
  const first = buckets[0] - Math.max(0, Math.floor((leastBins - span) / 2));
  const bins = Array(Math.max(leastBins, Math.ceil(span / bucketsPerBin))).fill(0);
  /** @param {number} bucket */
  const binOf = (bucket) => Math.floor((bucket - first) / bucketsPerBin);
  buckets.forEach((bucket, index) => (bins[binOf(bucket)] += calls[index]));

  /** @param {number} bin */
  const binStart = (bin) => bucketStart(first + bin * bucketsPerBin);
  /**
   * A call's bucket is only right to within 4%, so a bin can lie beyond the exact extremes.
   * @param {number} bin
   */
  const edgeBefore = (bin) => Math.min(max, Math.max(min, binStart(bin)));
  const total = sumOf(calls, Number);
  const tallest = highest(bins, Number);
  const bars = bins.flatMap((count, bin) => {
    if (count === 0) return [];
    const shortest = secondsText(bin === binOf(buckets[0]) ? min : edgeBefore(bin));
    const longest = secondsText(bin === binOf(last) ? max : edgeBefore(bin + 1));
    const range = shortest === longest ? shortest : `${shortest} to ${longest}`;
    return {
      from: (bin + 0.06) / bins.length,
      to: (bin + 0.94) / bins.length,
      height: Math.max(leastBarHeight, count / tallest),
      text: `${counted(count, "call")} (${percentText(count / total)}) took ${range}`,
    };
  });
  return chart({
    title: "Calls by duration",
    xTicks: logarithmicTicks(binStart(0), binStart(bins.length)),
    yTicks: roundTicks(tallest, countText),
    layers: [{ color: "kernel", bars }],
    stops: bars,
    firstStop: bars.findIndex((bar) => bar.height === 1),
  });
}

/** @param {import("./data.js").Span} row */
export const histogram = (row) =>
  element(
    "div",
    {},
    histogramChart(row),
    isEstimatedKernel(row) ? burstCallsNote(row) : missingCallsNote(row),
  );
