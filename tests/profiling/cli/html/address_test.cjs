// The view is in the address, and a finding leads to its row.
const { deepEqual, equal, match, ok } = require("node:assert/strict");
const {
  chooseTab,
  click,
  isInWindow,
  linesOf,
  nextFrames,
  pageTest,
  suite,
  textOf,
  textsOf,
} = require("./browser.cjs");

/** All that the reader can have changed. */
async function viewOf(page) {
  await nextFrames(page);
  return {
    frames: await page.locator(".frame").evaluateAll((all) => all.map((frame) => frame.ariaLabel)),
    tabs: await textsOf(page, "[aria-selected=true]"),
    inputs: await page.locator("input, select").evaluateAll((all) => all.map((box) => box.value)),
    rows: await textsOf(page, "#tables tr"),
    sortedBy: await textsOf(page, "#tables th:not([aria-sort=none])"),
    selection: await textsOf(page, ".selected-window > .toolbar strong"),
  };
}

const findingOf = (page, text) => page.locator(".finding li", { hasText: text });

async function markedRowAfter(page, text) {
  await findingOf(page, text).locator(".subject").click();
  const row = page.locator("tr[aria-current]:focus");
  ok(await isInWindow(row));
  return (await linesOf(page, "tr[aria-current]:focus"))[0];
}

suite("the address", () => {
  pageTest("keeps the view for a reload, a copy, and Back", "drift", async (page) => {
    const tables = page.locator("#tables");
    const steps = [
      () => click(page.locator(".flames"), "setup"),
      () => page.getByLabel("Budget over time").press("Shift+End"),
      () => page.getByLabel("Mean call of").selectOption("setup (region)"),
      () => chooseTab(tables, "MPI calls"),
      () => click(tables, "Calls"),
      () => page.getByLabel("Search MPI calls").pressSequentially("all red"),
      () => click(tables, "MPI_Allreduce"),
    ];
    const views = [await viewOf(page)];
    for (const step of steps) {
      await step();
      views.push(await viewOf(page));
    }
    equal(new Set(views.map((view) => JSON.stringify(view))).size, views.length);

    await page.reload();
    deepEqual(await viewOf(page), views.at(-1));
    const address = page.url();
    for (const view of views.slice(0, -1).reverse()) {
      await page.goBack();
      deepEqual(await viewOf(page), view);
    }
    await page.goForward();
    deepEqual(await viewOf(page), views[1]);

    await page.goto("about:blank");
    await page.goto(address);
    deepEqual(await viewOf(page), views.at(-1));
    ok(await isInWindow(tables.locator("h2")));
    await page.getByRole("link", { name: "Budget" }).click();
    ok(await isInWindow(page.locator("#budget h2")));
    deepEqual(await viewOf(page), views.at(-1));
  });

  pageTest("may be mistyped, or be another run's", "drift", async (page) => {
    const usual = await viewOf(page);
    const fields = [
      "at=%3Cb%3E",
      "flame-graph.zoom=999_x",
      "tables.tab=toString",
      "tables.kernels.sort=99&tables.kernels.page=7&tables.kernels.open=-1&tables.kernels.row=1e3",
      "over-time.selection.slices=9_3&over-time.chart.row=50&%",
    ];
    await page.goto(`${page.url()}#${fields.join("&")}`);
    await page.reload();
    deepEqual(await viewOf(page), usual);
  });

  pageTest("leads from a finding to its row, among namesakes", "two-gpus", async (page) => {
    await chooseTab(page, "Copies");
    await page.getByLabel("Search copies").fill("mirror");
    match(await markedRowAfter(page, "18,000 fills"), /^count \| \(fill\) \| Cuda \| 360 ms/);
    match(
      await markedRowAfter(page, "18,000 deep copies"),
      /^count \| count \| Cuda → Host \| 270 ms/,
    );
    equal(await markedRowAfter(page, /^tag/), "tag | 8 B | 1");
    match(await textOf(page, "#memory [aria-selected=true]"), /^Host/);
    await page.goBack();
    match(await textOf(page, "#memory [aria-selected=true]"), /^Cuda/);
  });

  pageTest(
    "turns to the page of a finding's row, and opens that row",
    "every-part",
    async (page) => {
      match(await markedRowAfter(page, /^wait/), /^wait \| application/);
      equal(await textOf(page, "#tables .pager span"), "16–21 of 21");
      equal(await textOf(page, "#tables .details .site"), "at step");
      await click(page.locator("#tables"), "Previous");
      equal(await textOf(page, "#tables .pager span"), "1–15 of 21");
    },
    ({ fences }) => {
      fences[0].sites = [{ file: null, line: null, function: "step", share: 1 }];
      fences.push(...Array(20).fill({ ...fences[0], name: "wait", origin: "copy", seconds: 1 }));
    },
  );
});
