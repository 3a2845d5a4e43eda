const { deepEqual, equal, match, ok } = require("node:assert/strict");
const { click, isInWindow, linesOf, pageTest, suite, textOf, textsOf } = require("./browser.cjs");

/** Each frame as `name row: from-to`, in percent of the graph as the browser drew it. */
const framesOf = (page) =>
  page.locator(".flames").evaluate((graph) => {
    const whole = graph.getBoundingClientRect();
    const percent = (x) => Math.round(((x - whole.left) / whole.width) * 100);
    return [...graph.children].map((frame) => {
      const { left, right, top, height } = frame.getBoundingClientRect();
      const row = Math.round((top - whole.top + graph.scrollTop) / (height + 2));
      return `${frame.ariaLabel.replace(/, [^,]*$/, "")} ${row}: ${percent(left)}-${percent(right)}`;
    });
  });

const captionOf = async (page) => (await linesOf(page, ".frame-caption"))[0];
const frameNamed = (page, name) => page.locator(`.frame[aria-label^="${name}"]`);

suite("the flame graph", () => {
  pageTest("has widths by time, and zooms", "every-part", async (page) => {
    const whole = await framesOf(page);
    deepEqual(whole.slice(0, 5), [
      "Whole run 0: 0-100",
      "solve 1: 0-80",
      "axpy 2: 0-40",
      "dot 2: 40-60",
      "Offsets<View<double**, LayoutRight, HostSpace>> 1: 80-85",
    ]);
    await frameNamed(page, "Offsets").hover();
    match(await captionOf(page), /^physics::detail::Offsets<Kokkos::View<.* \| 500 ms/);
    await frameNamed(page, "solve").click();
    deepEqual(await framesOf(page), [
      "Whole run 0: 0-100",
      "solve 1: 0-100",
      "axpy 2: 0-50",
      "dot 2: 50-75",
    ]);
    equal(
      await captionOf(page),
      "solve | 8.00 s · 80.0% of the run · 1 call · 2.00 s outside its children",
    );
    await click(page, "Reset zoom");
    deepEqual(await framesOf(page), whole);
  });

  pageTest("works by keyboard, and highlights what is searched", "every-part", async (page) => {
    await page.getByLabel("Highlight frames").fill("DOT");
    deepEqual(await textsOf(page, ".frame:not(.dimmed) span"), ["dot"]);
    deepEqual(await textsOf(page, ".frame.match span"), ["dot"]);
    for (const key of ["Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight"])
      await page.keyboard.press(key);
    equal(await captionOf(page), "dot | 2.00 s · 20.0% of the run · 1,000 calls");
    await page.keyboard.press("Enter");
    equal((await framesOf(page)).at(-1), "dot 2: 0-100");
    await page.keyboard.press("Escape");
    equal((await framesOf(page)).at(-1), "dot 2: 50-75");
    await page.keyboard.press("ArrowUp");
    match(await captionOf(page), /^Whole run \| 10.0 s/);
  });

  pageTest(
    "fits children that exceed their parent, and says so",
    "threads-and-depth",
    async (page) => {
      deepEqual((await framesOf(page)).slice(1, 5), [
        "threads 1: 0-50",
        "left 2: 0-40",
        "right 2: 40-50",
        "level 1 1: 50-90",
      ]);
      await frameNamed(page, "threads").hover();
      match(await captionOf(page), /5.00 s · 50.0% .* overlap and add up to 25.0 s/);
      await frameNamed(page, "left").hover();
      match(await captionOf(page), /20.0 s · 200.0%/);
    },
  );

  pageTest(
    "reaches the bottom of a deep tree, and keeps the whole path",
    "threads-and-depth",
    async (page) => {
      const note = page.getByText("The tree goes deeper");
      equal((await framesOf(page)).at(-1), "level 15 15: 50-90");
      equal(await note.isVisible(), true);
      await frameNamed(page, "level 15").click();
      const levels = Array.from({ length: 25 }, (_, row) => `level ${row + 1} ${row + 1}: 0-100`);
      deepEqual(await framesOf(page), ["Whole run 0: 0-100", ...levels]);
      equal(await note.isVisible(), false);

      await click(page, "Reset zoom");
      await page.getByLabel("Highlight frames").fill("level 24");
      deepEqual(await textsOf(page, ".holds-match span"), ["level 15"]);
      await page.keyboard.press("Enter");
      await page.locator(".flames").scrollIntoViewIfNeeded();
      ok(await isInWindow(page.locator(".frame.match")));
    },
  );

  pageTest(
    "shows matches that are slivers, zoomed away or off the GPU",
    "two-gpus",
    async (page) => {
      const search = page.getByLabel("Highlight frames");
      const status = () => textOf(page, "#flame-graph [role=status]");
      const marks = page.locator(".match, .holds-match");
      await search.fill("iota");
      equal(await status(), "2 frames found, 1 inside the dashed frames. Enter goes to each.");
      equal(await marks.count(), 2);
      for (const mark of await marks.all()) ok((await mark.boundingBox()).width >= 10);
      const paths = [];
      for (const key of ["Enter", "Enter", "Enter", "Shift+Enter"]) {
        await search.press(key);
        paths.push(
          `${await status()}: ${(await textsOf(page, ".frame span")).slice(1).join(" > ")}`,
        );
      }
      const [first, second] = ["1 of 2 frames found: iota", "2 of 2 frames found: sort > iota"];
      deepEqual(paths, [first, second, first, second]);
      deepEqual(await textsOf(page, ".holds-match span"), ["All GPU work"]);

      await search.fill("last element");
      deepEqual(await textsOf(page, ".holds-match span"), ["sort"]);
      await search.press("Enter");
      equal((await framesOf(page)).at(-1), "last element 2: 0-100");
      match(
        await captionOf(page),
        /^last element \| no time on the GPU · 200 ms per rank on the host/,
      );
    },
  );

  pageTest("reaches one of 10,000 kernels", "many-kernels", async (page) => {
    await page.getByLabel("Highlight frames").fill("kernel 1234");
    match(await textOf(page, "#flame-graph [role=status]"), /^1 frame found/);
    const lit = page.locator(".frame:not(.dimmed)").last();
    await lit.click();
    const group = await captionOf(page);
    await page.reload();
    equal(await captionOf(page), group);
    for (let zoom = 0; zoom < 3; ++zoom) await lit.click();
    equal(await captionOf(page), "kernel 1234 | 11.2 ms · <0.1% of the run · 1 call");
  });
});
