// What only some runs have: the GPU's counters, energy, and GPU times that are estimates.
const { deepEqual, doesNotMatch, equal, match, ok } = require("node:assert/strict");
const {
  barsOf,
  click,
  isInWindow,
  linesOf,
  nextFrames,
  pageTest,
  suite,
  tableOf,
  terminalTextOf,
  textOf,
  textsOf,
} = require("./browser.cjs");
const { readTerminalReport } = require("./terminal.cjs");

/** Runs in the browser: a point's middle, in percent of the plot from its lower left. */
function placeInPlot(point) {
  const [box, plot] = [point, point.parentElement].map((made) => made.getBoundingClientRect());
  const x = (box.left + box.width / 2 - plot.left) / plot.width;
  const y = (plot.bottom - box.top - box.height / 2) / plot.height;
  return [x, y].map((fraction) => Math.round(100 * fraction));
}

/** Runs in the browser. */
function doAnyOverlap(labels) {
  const boxes = labels.map((label) => label.getBoundingClientRect());
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return boxes.some((box, index) => boxes.slice(0, index).some((other) => overlap(box, other)));
}

suite("the page shows", () => {
  pageTest("the GPU's limits and the power", "counters-and-energy", async (page) => {
    const limits = page.locator("#gpu-limits");
    const [triad, dense] = [limits.getByLabel(/^triad:/), limits.getByLabel(/^dense:/)];
    deepEqual(await triad.evaluate(placeInPlot), [25, 90]);
    deepEqual(await dense.evaluate(placeInPlot), [80, 5]);
    equal((await triad.boundingBox()).width, 2 * (await dense.boundingBox()).width);
    equal((await textsOf(limits, "ul.note li")).length, 4);
    for (const width of [1200, 390]) {
      await page.setViewportSize({ width, height: 900 });
      await nextFrames(page);
      const names = ["triad", "gather", "<b>copy</b>", "asleep", "dense"];
      deepEqual((await textsOf(limits, ".point-label")).sort(), names.sort());
      ok(!(await limits.locator(".point-label, .zone").evaluateAll(doAnyOverlap)));
    }
    await dense.click();
    const row = page.locator("#tables tr[aria-current]");
    equal(await textOf(row, ".name"), "dense");
    ok(await isInWindow(row));

    ok(
      (await linesOf(page, ".figures > div")).includes(
        "Energy | 2.80 kJ | at a mean of 280 W\nfor GPUs, processors and memory",
      ),
    );
    const heights = (await barsOf(page, "energy")).map(([, , height]) => height);
    deepEqual(heights, [...Array(4).fill(24), ...Array(6).fill(95)]);
    doesNotMatch(await textOf(page, "main"), /(?<!own time), estimated|\+\/-/);
  });

  pageTest("a light run's GPU times as estimates", "light", async (page) => {
    const tables = page.locator("#tables");
    equal(
      (await tableOf(tables, "kernels")).at(-1),
      "dump | – | not timed | – | – | 20 | – | – | – | for",
    );
    match((await tableOf(tables, "kernels"))[2], /^pack .* some not timed .* 220 \| 9.90 ms/);
    await click(tables, "dump");
    doesNotMatch(await textOf(tables, ".details"), /\b0 s/);
    await click(tables, "force");
    match(await textOf(tables, "tbody"), /only the calls that bursts saw: 20 of the 200 calls/);
    doesNotMatch(await textOf(tables, "tbody"), /no work/);

    await page.getByLabel("force, ~5.00 s").focus();
    match(await textOf(page, ".frame-caption"), /on the GPU \(50.0% .*\) · estimated, \+\/-3%/);
    await page.getByLabel("Highlight frames").fill("dump");
    await page.keyboard.press("Enter");
    match(await textOf(page, ".frame-caption .note"), /^not timed on the GPU/);

    await page.getByLabel("Mean call of").selectOption("dump (for)");
    match(await textOf(page, ".time-charts"), /GPU busy, estimated.*Not timed/s);

    // A selection has the errors of a report that is cut to it.
    await page.getByLabel("Budget over time").press("Shift+ArrowRight");
    const cut = readTerminalReport(terminalTextOf("window-of-light")).tables.flatMap(
      (table) => table.rows,
    );
    const errorOf = (name) => cut.find((row) => row.name === name).cells.error;
    const selection = page.locator(".selected-window");
    deepEqual(await linesOf(selection, '[aria-label="On the GPU, estimated"] li'), [
      `Busy | 60.0% | 1.20 s ${errorOf("GPU busy")}`,
      `Idle | 40.0% | 800 ms ${errorOf("GPU idle")}`,
    ]);
    const rows = await tableOf(selection, "rows in the selection");
    ok(rows[1].startsWith(`force | 1.00 s | ${errorOf("force")} |`), rows[1]);
    equal(rows.at(-1), "dump | – | not timed | – | 4 | – | – | for");
  });
});
