// The run over time, and the selection of a window.
const { deepEqual, doesNotMatch, equal, match, ok } = require("node:assert/strict");
const { barsOf, click, linesOf, pageTest, suite, tableOf, textOf } = require("./browser.cjs");

const selectionOf = (page) => textOf(page, ".selected-window strong[role=status]");
const callChartOf = (page) => page.getByLabel("Time per call");

/** The places on the screen of some times of the run, which is 20.5 s long. */
async function pointsAt(page, ...times) {
  const plot = page.getByLabel("Budget over time");
  await plot.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await plot.boundingBox();
  return times.map((seconds) => ({ x: x + (width * seconds) / 20.5, y: y + height / 2 }));
}

suite("the run over time", () => {
  pageTest("stacks the budget, and leads from a slowdown to its calls", "drift", async (page) => {
    const budget = page.getByLabel("Budget over time");
    deepEqual((await barsOf(budget, "kernel"))[12], [59, 63, 60]);
    deepEqual((await barsOf(budget, "mpi"))[12], [59, 63, 70]);
    deepEqual((await barsOf(budget, "function")).at(-1), [98, 100, 100]);

    // Its one call covers four slices, and ends in the last.
    await page.getByLabel("Mean call of").selectOption("setup (region)");
    equal(
      await callChartOf(page).getAttribute("aria-valuetext"),
      "0 s to 4.00 s: 4.00 s per call, in 2 calls on all ranks",
    );
    await click(page.locator("#findings"), "Show over time");
    equal(await page.locator("select:focus").inputValue(), "push (for)");
    deepEqual(
      (await barsOf(callChartOf(page), "kernel")).map((bar) => bar[2]),
      [...Array(8).fill(32), ...Array(8).fill(95)],
    );
  });

  pageTest("has a window selected by mouse, keyboard or finger", "drift", async (page) => {
    const [start, stop] = await pointsAt(page, 15.7, 12.3);
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(stop.x, stop.y);
    await page.mouse.up();
    await page.mouse.move(stop.x - 200, stop.y);
    equal(await selectionOf(page), "Selected: 12.0 s to 16.0 s");
    const mark = await page.locator(".selection").first().boundingBox();
    const [left, right] = await pointsAt(page, 12, 16);
    ok(Math.abs(mark.x - left.x) < 1 && Math.abs(mark.x + mark.width - right.x) < 1);
    deepEqual(await linesOf(page, ".selected-window .budget li"), [
      "Kernels | 60.0% | 2.40 s",
      "MPI | 10.0% | 400 ms",
      "Host code | 30.0% | 1.20 s",
    ]);
    deepEqual((await tableOf(page, "rows in the selection")).slice(1), [
      "push | 2.40 s | 60.0% | 80 | 60.0 ms | 40.0 ms | for",
      "MPI_Allreduce | 400 ms | 10.0% | 80 | 10.0 ms | 10.0 ms | mpi",
    ]);
    match(await textOf(page, ".selected-window"), /still the whole run.*report --from 12 --to 16/);
    await click(page, "Clear selection");
    equal(await page.locator(".selected-window table, .selection:visible").count(), 0);

    await page.getByLabel("Budget over time").press("Home");
    await page.keyboard.press("Shift+ArrowRight");
    equal(
      (await tableOf(page, "rows in the selection"))[1],
      "setup | 2.00 s | 100.0% | 0 | – | 4.00 s | region",
    );
    await page.keyboard.press("Escape");
    equal(await selectionOf(page), "No selection");

    const screen = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) =>
      screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    const [down, up] = await pointsAt(page, 18.5, 21);
    await touch("touchStart", down);
    await touch("touchMove", up);
    await touch("touchEnd");
    await page.getByText("Selected: 18.0 s to 20.5 s").waitFor();
  });

  pageTest("begins where the report's own window does", "window-of-drift", async (page) => {
    match((await linesOf(page, ".figures > div"))[0], /^Time in the window \| 4.00 s/);
    doesNotMatch(await textOf(page, "main"), /of (the )?run|Whole run|Run time/);
    const budget = page.getByLabel("Budget over time");
    deepEqual(await barsOf(budget, "kernel"), [
      [0, 25, 20],
      [25, 50, 20],
      [50, 75, 60],
      [75, 100, 60],
    ]);
    equal(await textOf(budget, ".from-left >> nth=0"), "10 s");
    await budget.press("Shift+ArrowRight");
    match(await textOf(page, ".selected-window"), /whole window.*--from 10 --to 12/);
  });
});
