// Runs that are huge, bare or oddly labelled, and surroundings that are narrow, dark or offline.
const { deepEqual, doesNotMatch, equal, match, ok } = require("node:assert/strict");
const { once } = require("node:events");
const http = require("node:http");
const {
  chooseTab,
  click,
  linesOf,
  nextFrames,
  pageTest,
  suite,
  tableOf,
  textOf,
  textsOf,
} = require("./browser.cjs");

const markup = "</script><img src=x onerror=alert(1)>";
const mostElements = 1500;

async function checkSize(page) {
  const elements = await page.locator("*").count();
  ok(elements < mostElements, `${elements} elements`);
}

async function checkFitsNarrowWindow(page) {
  await page.setViewportSize({ width: 360, height: 700 });
  await nextFrames(page);
  equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
}

suite("the page", () => {
  pageTest("keeps every label as text", "hostile-labels", async (page) => {
    const tables = page.locator("#tables");
    for (const opener of await tables.locator(".opener").all()) await opener.click();
    const labels = [
      markup,
      "<!--<script>",
      "\"a\" 'b' \\ &amp; `${c}`",
      String.raw`bad \xff\xc3 \x1b[31m\n`,
      '{"placeholder": true}',
      "größe",
      "W".repeat(65536),
    ];
    deepEqual((await textsOf(tables, ".full")).sort(), labels.sort());
    for (const title of ["Regions", "Sections", "Copies", "Fences", "Views", "DualViews"]) {
      await chooseTab(tables, title);
      equal(await textOf(tables, "td >> nth=0"), markup);
    }
    await chooseTab(tables, "Fences");
    await tables.locator(".opener").click();
    equal(await textOf(tables, ".site"), `at ${markup}:1 in ${markup}`);
    await page.getByLabel("Budget over time").press("Shift+End");
    const places = ["header .note", ".warnings", ".flames", "#findings", ".peak", "#run"];
    for (const place of [...places, "select", ".selected-window"]) {
      ok((await textOf(page, place)).includes(markup), place);
    }
    equal(await page.locator("img").count(), 0);
    equal(await page.locator("script").count(), 2);
    await chooseTab(tables, "Kernels");
    await checkFitsNarrowWindow(page);
  });

  pageTest("is refused the network and foreign scripts", "nothing", async (page, surprises) => {
    const requests = [];
    const server = http.createServer(
      (request, response) => requests.push(request.url) && response.end(),
    );
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const ran = await page.evaluate(async (url) => {
      await fetch(`${url}/fetch`, { mode: "no-cors" }).catch(() => {});
      await Object.assign(new Image(), { src: `${url}/image` })
        .decode()
        .catch(() => {});
      const script = document.createElement("script");
      script.append("window.ran = true");
      document.body.append(script);
      return window.ran;
    }, `http://127.0.0.1:${server.address().port}`);
    server.close();
    await nextFrames(page);
    deepEqual(requests, []);
    equal(ran, undefined);
    match(surprises.splice(0).join("\n"), /Content Security Policy/);
  });

  pageTest(
    "has few elements for 10,000 kernels, and all their rows",
    "many-kernels",
    async (page) => {
      const tables = page.locator("#tables");
      const firstRow = async () => (await tableOf(tables, "kernels"))[1];
      await checkSize(page);
      match(await firstRow(), /^kernel 9999 \| 20.0 ms/);
      await click(tables, "Next");
      match(await firstRow(), /^kernel 9984 /);
      equal(await textOf(tables, ".pager span"), "16–30 of 10,000");
      await click(tables, /^Time/);
      match(await firstRow(), /^kernel 0 \| 10.0 ms/);
      await page.getByLabel("Search kernels").fill("4321");
      deepEqual(await textsOf(tables, "tbody .name"), ["kernel 4321"]);
      await click(page.locator("#findings"), "Next");
      equal(await textOf(page, "#findings .pager span"), "5–8 of 10,000");
      await checkSize(page);
    },
  );

  pageTest("finds the straggler among 4,096 ranks", "4096-ranks", async (page) => {
    equal(
      await textOf(page, "#ranks .readout"),
      "Ranks 0 to 31: up to 11.0 s in kernels (rank 2), in runs of up to 14.0 s (rank 2)",
    );
    await page.getByLabel("Time by rank").press("End");
    match(await textOf(page, "#ranks .readout"), /^Ranks 4064 to 4095: up to 7.00 s/);
    await chooseTab(page, "By rank");
    await checkSize(page);
  });

  pageTest("leaves out what a timer file lacks", "timer-file", async (page) => {
    deepEqual(await textsOf(page, "h2"), ["Flame graph", "Tables", "Run"]);
    deepEqual(await textsOf(page, ".figures dt"), ["Run time", "In kernels", "Outside kernels"]);
    deepEqual(await textsOf(page, "[role=tab]"), ["Kernels 1"]);
    deepEqual(await tableOf(page, "kernels"), [
      "Kernel | Time | Share of run | Calls | Mean call | Kind",
      "axpy | 3.00 s | 75.0% | 10 | 300 ms | for",
    ]);
    await click(page.locator("#tables"), "axpy");
    deepEqual(await linesOf(page, ".details .facts > div"), ["Mean call | 300 ms"]);
  });

  pageTest("shows a run in which nothing happened", "nothing", async (page) => {
    deepEqual(await textsOf(page, "h2"), ["Findings", "Run"]);
    match(await textOf(page, "#findings"), /No findings/);
    doesNotMatch(await textOf(page, "main"), /NaN|undefined|Infinity/);
  });

  pageTest("follows a narrow window and a dark theme", "4-ranks", async (page) => {
    await checkFitsNarrowWindow(page);
    const isDark = () =>
      page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
    equal(await isDark(), false);
    await page.emulateMedia({ colorScheme: "dark" });
    equal(await isDark(), true);
  });
});
