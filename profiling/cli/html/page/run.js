// What was run and how it was measured.
import { hasRanks, report, timing } from "./data.js";
import { definitions, element } from "./dom.js";
import { isPrinting, redrawForPrint } from "./printing.js";
import { bytesText, counted, secondsText, shareText } from "./units.js";

const timingMeanings = {
  host: "On the host; every back end was synchronous",
  fenced: "On the host, between fences",
  device: "By the device",
  launch: "Only the launches, which are not kernel times",
  unknown: "The files do not say",
  mixed: "Differently from rank to rank",
};

/**
 * In quotes where a shell needs them, so that one can see where an argument ends.
 * @param {string} argument
 */
export const shellQuoted = (argument) =>
  /^[\w./:=,+%-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;

function burstsText() {
  if (!report.gpu_estimates) return "";
  const { bursts, burst_seconds } = report.gpu_estimates;
  const length = `${counted(bursts, "burst")} of ${secondsText(burst_seconds)} in all`;
  return `, in ${length}, so GPU times are estimates`;
}

function hardwareFacts() {
  const { threads, cores, gpus } = report.hardware;
  const facts = gpus.flatMap((gpu) => {
    const multiprocessors = counted(gpu.multiprocessors, "multiprocessor");
    const memory = `${bytesText(gpu.memory_bytes)} at up to ${bytesText(gpu.memory_bytes_per_second)}/s`;
    const limits = [
      counted(gpu.threads, "thread"),
      counted(gpu.blocks, "block"),
      counted(gpu.registers, "register"),
    ];
    return [
      ["GPU", `${gpu.name} (${gpu.architecture}), ${multiprocessors}, ${memory}`],
      [
        "A multiprocessor holds",
        `${limits.join(", ")} and ${bytesText(gpu.shared_bytes)} of shared memory`,
      ],
    ];
  });
  const team = threads > 0 ? `${counted(threads, "thread")} on ` : "";
  return cores > 0 ? [["Host", team + counted(cores, "core")], ...facts] : facts;
}

/** Folded on the screen, and open on paper. @param {string[][]} metadata */
function metadataList(metadata) {
  const summary = element(
    "summary",
    {},
    `Metadata (${counted(metadata.length, "entry", "entries")})`,
  );
  const list = element("details", {}, summary, definitions("pairs", metadata));
  let wasOpen = false;
  redrawForPrint("run.metadata", () => {
    if (isPrinting) wasOpen = list.open;
    list.open = isPrinting || wasOpen;
  });
  return list;
}

/** @returns {import("./dom.js").Part} */
export function runPart() {
  const { command } = report;
  const metadata = Object.entries(report.metadata).map(([key, value]) => [
    key,
    key === "Default Device" ? report.default_device : value,
  ]);
  /** @type {import("./dom.js").Content[][]} */
  const facts = [];
  if (command.length > 0)
    facts.push(["Command", element("code", {}, command.map(shellQuoted).join(" "))]);
  if (!hasRanks) facts.push(["File", report.files[0].path]);
  facts.push(["How kernels were timed", timingMeanings[timing] + burstsText()]);
  facts.push(...hardwareFacts());
  const own = report.own_seconds;
  if (own) facts.push(["kp's own time, estimated", `${secondsText(own)}, ${shareText(own)}`]);
  const waited = report.core_wait_seconds;
  if (waited) facts.push(["Waiting for a core", `${secondsText(waited)}, ${shareText(waited)}`]);
  return {
    id: "run",
    title: "Run",
    note:
      hasRanks && command.length > 0
        ? "The command and metadata are those of the lowest rank."
        : "",
    content: [definitions("pairs", facts), metadata.length > 0 && metadataList(metadata)],
  };
}
