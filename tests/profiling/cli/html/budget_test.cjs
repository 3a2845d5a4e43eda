// The budgets, MPI calls, host functions and source lines.
const { deepEqual, doesNotMatch, equal, match } = require("node:assert/strict");
const {
  chooseTab,
  click,
  linesOf,
  pageTest,
  suite,
  tableOf,
  textOf,
  textsOf,
} = require("./browser.cjs");

const budgetOf = (page, title) => linesOf(page, `#budget [aria-label="${title}"] li`);

suite("the page", () => {
  pageTest("accounts for the run, down to source lines", "drift", async (page) => {
    equal(await textOf(page, "h2 >> nth=0"), "Budget");
    deepEqual(await budgetOf(page, "On the host"), [
      "Kernels | 31.2% | 6.40 s",
      "MPI | 7.8% | 1.60 s",
      "Host code | 56.1% | 11.5 s",
      "Blocked | 4.9% | 1.00 s",
    ]);
    doesNotMatch(await textOf(page, "#budget"), /Not measured/);

    equal(await textOf(page, ".frame.mpi span"), "MPI_Allreduce");
    await page.locator(".frame.function").hover();
    match(await textOf(page, ".frame-caption"), /^read_mesh3.00 s .* run · estimated from samples$/);
    await page.locator(".frame.blocked").hover();
    match(await textOf(page, ".frame-caption"), /4.9% of the run$/);

    const findings = page.locator("#findings");
    equal(await findings.locator(".site:visible").count(), 3);
    await click(findings, "1 more");
    await click(findings, "push.cpp:40");
    deepEqual(await textsOf(findings, ".site:visible"), [
      "at push.cpp:12 in advance (40.0% of calls)",
      "at /src/push.cpp:40 in predict (30.0% of calls)",
      "at push.cpp:77 in correct (20.0% of calls)",
      "at stripped (10.0% of calls)",
    ]);

    const tables = page.locator("#tables");
    await click(tables, "push");
    equal(await textOf(tables, ".site >> nth=0"), "at /src/push.cpp:12 in advance (40.0% of calls)");
    await chooseTab(tables, "MPI calls");
    match((await tableOf(tables, "MPI calls"))[1], /^MPI_Allreduce \| 1.60 s \| 7.8% \| 1.60 s \| 320 /);
    await chooseTab(tables, "Host functions");
    equal((await tableOf(tables, "host functions")).at(-1), "read_mesh | 3.00 s | 14.6%");
    await chooseTab(tables, "Views");
    await tables.locator(".opener").click();
    equal(await textOf(tables, ".site"), "at /src/main.cpp:5 in main");
  });

  pageTest("tells why the GPU was idle", "idle-gpu", async (page) => {
    equal((await budgetOf(page, "On the host"))[0], "Launches | 5.0% | 500 ms");
    deepEqual(await budgetOf(page, "On the GPU"), [
      "Kernels | 30.0% | 3.00 s",
      "Copies | 10.0% | 1.00 s",
      "Idle | 60.0% | 6.00 s",
    ]);
    deepEqual((await tableOf(page, "idle times")).slice(1), [
      "MPI | halo | 4.00 s | 40.0%",
      "Host code | (outside all regions) | 2.00 s | 20.0%",
    ]);
    await chooseTab(page, "By name");
    equal((await tableOf(page, "idle times"))[1], "MPI | MPI_Wait | halo | 3.00 s | 30.0%");

    await page.getByLabel("GPU busy over time").press("Shift+End");
    await page.keyboard.press("Shift+ArrowLeft");
    await page.keyboard.press("Shift+ArrowLeft");
    deepEqual(await linesOf(page, '.selected-window [aria-label="On the GPU"] li'), [
      "Busy | 50.0% | 4.00 s",
      "Idle | 50.0% | 4.00 s",
    ]);
  });

  pageTest("shows no zeros for what a profile did not measure", "every-part", async (page) => {
    deepEqual(await budgetOf(page, "On the host"), [
      "Kernels | 65.0% | 6.50 s",
      "Copies | 4.5% | 450 ms",
      "Fences | 3.0% | 300 ms",
      "Host code | 27.5% | 2.75 s",
    ]);
    match(await textOf(page, "#budget"), /counted as host code: time in MPI and blocked time/);
    doesNotMatch(await textOf(page, "main"), /Over time|MPI calls|Host functions/);
  });
});
