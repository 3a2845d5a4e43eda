// The page on A4 paper.
const { deepEqual, equal } = require("node:assert/strict");
const { nextFrames, pageTest, startPrinting, suite, textsOf } = require("./browser.cjs");

/** 210 mm less the margins, at 96 pixels to the inch. */
const paperPixels = 718;

function addRowsAndColumns(report) {
  const ids = ["first", "second", "third", "fourth", "fifth", "sixth"];
  report.metrics = ids.map((id) => ({ id, title: `The ${id} counter`, unit: "count" }));
  const metrics = Object.fromEntries(ids.map((id) => [id, 123456789012]));
  while (report.kernels.length < 45)
    report.kernels.push({ ...report.kernels[0], name: "W".repeat(60), metrics });
  report.findings.push(...Array(5).fill(report.findings[0]));
}

suite("the printed page", () => {
  pageTest(
    "has every tab, row and column, and leaves the screen as it was",
    "two-gpus",
    async (page) => {
      const countOf = (selector) => page.locator(selector).count();
      const kernelRows = "#tables table[aria-label=kernels] tbody tr";
      const onScreen = await textsOf(page, "tr, .finding li");
      equal(await countOf(kernelRows), 15);
      const tabs = await textsOf(page, "[role=tab]");

      await page.setViewportSize({ width: paperPixels, height: 1000 });
      await page.emulateMedia({ media: "print" });
      await startPrinting(page);
      await nextFrames(page);
      deepEqual(await textsOf(page, ".tab-title:visible"), tabs);
      equal(await countOf(kernelRows), 45);
      equal(
        await countOf(".finding li:visible"),
        await page.evaluate(
          () => JSON.parse(document.getElementById("data").textContent).findings.length,
        ),
      );
      equal(await countOf("nav:visible, .pager:visible, input:visible"), 0);
      const cutOff = await page
        .locator("table")
        .evaluateAll((tables) =>
          tables
            .filter((table) => table.offsetWidth > table.parentNode.offsetWidth)
            .map((table) => table.ariaLabel),
        );
      deepEqual(cutOff, []);

      await page.pdf({ format: "A4" });
      deepEqual(await textsOf(page, "tr, .finding li"), onScreen);
    },
    addRowsAndColumns,
  );
});
