// The page has each figure of `kp report --all`, in the same digits.
const { equal, ok } = require("node:assert/strict");
const { pageTest, startPrinting, suite, terminalTextOf } = require("./browser.cjs");
const { readTerminalReport } = require("./terminal.cjs");

/** Runs in the browser: the page's text in pieces, with full names. */
function readPage() {
  const report = JSON.parse(document.getElementById("data").textContent);
  const fullNames = new Map(report.names.map(({ name, short_name }) => [short_name, name]));
  const inFull = (text) => fullNames.get(text) ?? text;
  const all = (scope, selector) => [...(scope?.querySelectorAll(selector) ?? [])];
  function textOf(scope) {
    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
    const pieces = [];
    while (walker.nextNode()) pieces.push(inFull(walker.currentNode.data));
    return pieces.join(" ").replace(/\s+/g, " ");
  }
  const tables = all(document, "table").map((table) => ({
    name: `${table.closest("section").id} ${table.ariaLabel}`,
    tab: table.closest("[role=tabpanel] > *")?.previousElementSibling.firstChild.data.trim(),
    rows: all(table, "tbody > tr:not(.details)").map((line) => ({
      name: inFull(line.cells[0].textContent),
      cells: all(table, "th").map((heading, column) => [
        heading.textContent.replace(/(, (mean rank|all ranks|mean of those|estimated))+$/, ""),
        inFull(line.cells[column].textContent),
      ]),
      text: textOf(line),
      details: line.nextElementSibling?.matches(".details") ? textOf(line.nextElementSibling) : "",
    })),
  }));
  const facts =
    ".figures > div, .budget h3, .budget li, .table > .facts > div, #ranks > .facts > div";
  return {
    tables,
    facts: all(document, facts).map((fact) => ({
      place: fact.closest(".budget")?.ariaLabel,
      text: textOf(fact),
    })),
    spaces: all(document, "#memory .tab-title").map(
      (title) =>
        `${textOf(title)} ${all(title.nextElementSibling, ".peak, h3").map(textOf).join(" ")}`,
    ),
    findings: all(document, ".finding li").map(
      (line) => `${textOf(line)} ${textOf(line.closest(".finding").firstChild)}`,
    ),
  };
}

/** Not as the end of a longer number. */
const hasFigure = (text, figure) =>
  RegExp(`(?<![\\d.,])${figure.replace(/[^\w ]/g, "\\$&")}(?![\\d%])`).test(text);

const rowsOf = (page, name) =>
  page.tables.filter((table) => table.name === name).flatMap((table) => table.rows);

const cellOf = (row, heading) => row.cells.find(([title]) => title === heading)?.[1];

/** What stands under the terminal's heading stands under the page's in `headings`. */
const inColumns =
  (table, headings, nameOf = (row) => row.name) =>
  (page, row) =>
    rowsOf(page, table).some(
      (shown) =>
        nameOf(shown) === (row.parent ? `${row.parent}, ${row.name}` : row.name) &&
        Object.entries(row.cells).every(([heading, cell]) =>
          headings[heading]
            ? cellOf(shown, headings[heading]) === cell
            : hasFigure(shown.details, cell),
        ),
    );

/** The row's figures are in one of the texts, or spread over those that `textsOf` joins. */
const inTexts = (textsOf) => (page, row) =>
  textsOf(page, row).some((text) =>
    Object.values(row.cells).every((cell) => hasFigure(text, cell.replace(/^rank /, ""))),
  );

const factsNamed = (page, titles, place) =>
  page.facts
    .filter((fact) => (fact.place ?? place) === place)
    .map((fact) => fact.text)
    .filter((text) => titles.some((title) => text.startsWith(title)));

const activityTitles = {
  "In kernels": ["Kernels", "In kernels"],
  "In launches": ["Launches", "Kernels and launches"],
  "In copies": ["Copies"],
  "In fences": ["Fences"],
  "In MPI": ["MPI"],
  "In host code": ["Host code"],
  "GPU busy": ["GPU busy", "On the GPU"],
  "GPU idle": ["GPU idle", "Idle"],
};

const inBudget = (place) => (page, row) => {
  // The whole's share goes without saying, and the bar gives the time outside kernels by its parts.
  if (row.name === "Outside kernels" && page.facts.some((fact) => fact.place)) return true;
  if (row.name.startsWith("Whole ")) delete row.cells[Object.keys(row.cells)[0]];
  const titles = row.name.startsWith("Whole ")
    ? ["Run time", "Time in the"]
    : (activityTitles[row.name] ?? [row.name]);
  const spreads = rowsOf(page, "ranks activities").filter(({ name }) => titles.includes(name));
  const texts = row.name.startsWith("Host ")
    ? rowsOf(page, "budget idle times").map(({ text }) => text)
    : [[...factsNamed(page, titles, place), ...spreads.map(({ text }) => text)].join(" ")];
  return inTexts(() => texts)(page, row);
};

const timeHeadings = {
  "of run": "Share of run",
  "of window": "Share of window",
  time: "Time",
  mean: "Time",
  calls: "Calls",
  error: "Error",
};
const spanHeadings = {
  ...timeHeadings,
  max: "Time, slowest rank",
  median: "Median",
  p99: "p99",
  kind: "Kind",
};

const spansIn = (noun) => (page, row) => {
  if (row.cells.slowest)
    row.cells.slowest = row.cells.slowest.replace(/rank (\d+)/, "Slowest rank ($1)");
  if (noun === "MPI calls") delete row.cells.kind;
  // The page shows no 0 for a time that is unknown.
  if (row.cells.error === "not timed") {
    const { error, calls, kind } = row.cells;
    row.cells = { error, calls, kind };
  }
  return inColumns(`tables ${noun}`, spanHeadings)(page, row);
};

function copyName(row) {
  const [to, from] = cellOf(row, "Spaces").split(" → ").reverse();
  return `${row.name} (${to}) <- ${from ? `${cellOf(row, "From")} (${from})` : "a fill"}`;
}

const inKernelDetails = inTexts((page, row) =>
  rowsOf(page, "tables kernels")
    .filter(({ name }) => name === row.name)
    .map(({ text, details }) => `${text} ${details.replaceAll(" × ", "x")}`),
);

function inMemory(page, row) {
  if (row.name.startsWith("Whole process"))
    return inTexts(() => factsNamed(page, ["Peak of the process"]))(page, row);
  const [space] = (row.parent ?? row.name).split(", in ");
  if (!row.parent)
    return inTexts(() => page.spaces.filter((text) => text.startsWith(`${space} `)))(page, row);
  const tables = page.tables.filter((table) => table.tab === space);
  const headings = { "of peak": "Share of peak", size: "Size" };
  return inColumns("memory Views at the peak", headings)({ tables }, { ...row, parent: undefined });
}

function inStreams(page, row) {
  const [gpu, ranks] = (row.parent ?? row.name).split(/, on | ranks?$/);
  const cells = ranks ? { ...row.cells, ranks } : row.cells;
  const headings = {
    ...timeHeadings,
    busy: "Busy",
    operations: "Operations",
    ranks: "Used by ranks",
  };
  return inColumns("tables streams", headings)(page, {
    name: row.parent ? `${gpu}, ${row.name}` : gpu,
    cells,
  });
}

/** For each table of the terminal, whether the page has one of its rows. */
const isOnPage = {
  Time: inBudget("On the host"),
  "Time on the host": inBudget("On the host"),
  "Time on the GPU": inBudget("On the GPU"),
  "Time on the GPU, estimated": inBudget("On the GPU, estimated"),
  "Host waiting": inTexts((page, row) => factsNamed(page, [`Host ${row.name.toLowerCase()}`])),
  Kernels: spansIn("kernels"),
  Regions: spansIn("regions"),
  Sections: spansIn("sections"),
  "MPI calls": spansIn("MPI calls"),
  "Host code": inColumns("tables host functions", timeHeadings),
  "GPU launches": inKernelDetails,
  "GPU launches, estimated": inKernelDetails,
  "GPU occupancy": inKernelDetails,
  "GPU limits": inColumns("gpu-limits GPU limits", {
    "bound by": "Bound by",
    headroom: "Headroom",
    memory: "Memory",
    compute: "Compute",
    bandwidth: "Bandwidth",
    busiest: "Busiest unit",
  }),
  "GPU units": inColumns("gpu-limits GPU units", {
    "call reads": "A call reads",
    writes: "A call writes",
    bandwidth: "Bandwidth",
    L2: "L2",
    L1: "L1",
    FP64: "FP64",
    "SMs busy": "SMs busy",
  }),
  Energy: (page, row) =>
    inColumns("tables sources and regions", {
      "of run": "Share of energy",
      energy: "Energy",
      "mean power": "Mean power",
    })(page, { ...row, parent: undefined }),
  "OpenMP kernels": inKernelDetails,
  "Peak memory": inMemory,
  Views: inColumns("tables Views", {
    allocations: "Allocations",
    "in all": "Allocated",
    "never freed": "Never freed",
    init: "Initializing",
    destroy: "Destroying",
  }),
  "DualView syncs": inColumns("tables DualViews", {
    "to device": "Syncs to device",
    "to host": "Syncs to host",
    modified: "Modifications",
  }),
  Traffic: inTexts((page, row) => factsNamed(page, [row.name])),
  Copies: inColumns(
    "tables copies",
    {
      ...timeHeadings,
      bytes: "Bytes",
      "on GPU": "On GPU",
      bandwidth: "Bandwidth",
      "host side": "Host side",
    },
    copyName,
  ),
  Fences: inColumns("tables fences", { ...timeHeadings, for: "Origin" }),
  "Source lines": (page, row) =>
    page.tables
      .flatMap((table) => table.rows)
      .some(({ name, details }) =>
        row.parent
          ? row.parent.startsWith(name) &&
            details.includes(
              row.cells["of calls"] === "100.0%"
                ? row.name
                : `${row.name} (${row.cells["of calls"]}`,
            )
          : row.name.startsWith(name),
      ),
  GPUs: inStreams,
  "GPUs, estimated": inStreams,
  Ranks: inTexts((page, row) =>
    rowsOf(page, "ranks ranks")
      .filter((shown) => cellOf(shown, "File") === row.name)
      .map(({ text }) => text),
  ),
};

function hasFinding(page, { id, subject, atMost, saving, sites, advice }) {
  const pieces = [
    id,
    ...advice.split(/(?<=\.) /),
    ...(saving ? [`Saves ${atMost ? "at most" : "about"} ${saving}`] : []),
    ...sites.map((site) => site.replace(/^at (\S*\/)?/, "")),
  ];
  return page.findings.some(
    (text) => text.startsWith(subject) && pieces.every((piece) => text.includes(piece)),
  );
}

async function openEveryRow(page) {
  const rows = [...Array(100).keys()].join("_");
  const lists = ["kernels", "regions", "sections", "mpi_calls", "copies", "fences", "views"];
  await page.goto(`${page.url()}#${lists.map((list) => `tables.${list}.open=${rows}`).join("&")}`);
  await startPrinting(page);
}

/** `titles` are tables that the terminal must have, so that a sample cannot stop testing them. */
function comparisonTest(sample, titles) {
  pageTest(sample, sample, async (browserPage) => {
    await openEveryRow(browserPage);
    const page = await browserPage.evaluate(readPage);
    const { tables, findings } = readTerminalReport(terminalTextOf(sample));
    for (const title of titles)
      ok(
        tables.some((table) => table.title === title),
        title,
      );
    for (const { title, rows } of tables) {
      ok(isOnPage[title], `the page has no place for the table ${title}`);
      for (const row of rows) ok(isOnPage[title](page, row), `${title}: ${JSON.stringify(row)}`);
    }
    equal(page.findings.length, findings.length);
    for (const finding of findings) ok(hasFinding(page, finding), JSON.stringify(finding));
  });
}

suite("the page equals the terminal for", () => {
  comparisonTest("every-part", ["Kernels", "Sections", "Peak memory", "DualView syncs", "Traffic"]);
  comparisonTest("drift", ["Time", "MPI calls", "Host code", "Source lines", "Ranks"]);
  comparisonTest("launch-facts", ["GPU launches", "GPU occupancy", "OpenMP kernels"]);
  comparisonTest("two-gpus", ["Time on the GPU", "Host waiting", "GPUs", "Copies", "Views"]);
  comparisonTest("counters-and-energy", ["GPU limits", "GPU units", "Energy"]);
  comparisonTest("light", ["Time on the GPU, estimated", "Kernels", "Copies", "GPUs, estimated"]);
});
