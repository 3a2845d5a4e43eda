// The numbers in the headline, findings, tables and charts.
const { deepEqual, equal, match } = require("node:assert/strict");
const {
  barsOf,
  chooseTab,
  click,
  linesOf,
  pageTest,
  suite,
  tableOf,
  textOf,
  textsOf,
} = require("./browser.cjs");

const longName =
  "physics::detail::Offsets<Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>>";
const shortName = "Offsets<View<double**, LayoutRight, HostSpace>>";

/** Where each label of an axis stands, in percent of the plot. */
const ticksOf = (scope, side) =>
  scope
    .locator(`.from-${side}`)
    .evaluateAll(
      (ticks, key) =>
        ticks.map((tick) => `${tick.textContent} @${Math.round(parseFloat(tick.style[key]))}`),
      side,
    );

suite("one rank", () => {
  pageTest("gives the run's figures, findings and metadata", "every-part", async (page) => {
    equal(await page.title(), "heat · kp report");
    deepEqual(await linesOf(page, ".figures > div"), [
      "Run time | 10.0 s | 1,102 kernel launches",
      "Peak memory | 8.00 MiB | in Cuda",
      "Copies and fills | 5 | taking 450 ms",
      "Fences | 3 | taking 300 ms",
    ]);
    deepEqual(await linesOf(page, ".finding li"), [
      "wait | 3 fences of about 100 ms each followed another with no Kokkos kernel or copy between. | Saves at most 300 ms, 3.0% of the run",
      "y | in Cuda | 2.00 MiB in 1 allocation was never freed.",
    ]);
    match(await textOf(page, ".finding >> nth=0"), /keep this Kokkos::fence if/);
    equal(await textOf(page, "#run code"), "bin/heat --title 'two words'");
    await page.getByText("Metadata (1 entry)").click();
    deepEqual(await linesOf(page, "#run details dl > div:visible"), ["Kokkos Version | 4.6.1"]);
  });

  pageTest("has a table of each kind", "every-part", async (page) => {
    deepEqual(await tableOf(page, "kernels"), [
      "Kernel | Time | Share of run | Calls | Mean call | Median | p99 | Kind",
      "axpy | 4.00 s | 40.0% | 100 | 40.0 ms | 10.0 ms | 306 ms | for",
      "dot | 2.00 s | 20.0% | 1,000 | 2.00 ms | 2.00 ms | 2.00 ms | reduce",
      `${shortName} | 500 ms | 5.0% | 2 | 250 ms | 250 ms | 250 ms | scan`,
    ]);
    const rowsByNoun = {
      regions: ["solve | 8.00 s | 80.0% | 1 | 8.00 s | 8.00 s | 8.00 s"],
      sections: ["output | 1.50 s | 15.0% | 2 | 750 ms | 750 ms | 750 ms"],
      copies: [
        "x | x_mirror | Host → Cuda | 400 ms | 4.0% | 4 | 12.0 MiB | 0",
        "y | (fill) | Cuda | 50.0 ms | 0.5% | 1 | 1.00 MiB | 0",
      ],
      fences: ["wait | application | 300 ms | 3.0% | 3 | 3"],
      Views: [
        "x | 9.00 MiB | 3 |  | 30.0 ms | 2.00 ms",
        `${shortName} | 0 B | 1 |  | 0 s | 0 s`,
        "y | 0 B | 0 | 2.00 MiB | 0 s | 0 s",
      ],
      DualViews: ["field | 7 | 5 | 12"],
    };
    await chooseTab(page, "Kernels");
    for (const [noun, rows] of Object.entries(rowsByNoun)) {
      await page.keyboard.press("ArrowRight");
      deepEqual((await tableOf(page, noun)).slice(1), rows);
    }
    await page.keyboard.press("ArrowLeft");
    await page.locator("#tables .shortened").click();
    equal(await textOf(page, "#tables .shortened"), longName);
  });

  pageTest("sorts by value, and searches full names", "every-part", async (page) => {
    const names = () => textsOf(page, "#tables tbody .name");
    await click(page, "Calls");
    deepEqual(await names(), ["dot", "axpy", shortName]);
    await page.keyboard.press("Enter");
    deepEqual(await names(), [shortName, "axpy", "dot"]);
    equal(await textOf(page, "[aria-sort=ascending]"), "Calls");
    await click(page, /^Kernel/);
    deepEqual(await names(), ["axpy", "dot", shortName]);

    await page.getByLabel("Search kernels").fill("SCAN physics::");
    deepEqual(await names(), [shortName]);
    await click(page.locator("#tables"), shortName);
    equal(await textOf(page, ".details .name"), longName);
    await page.getByLabel("Search kernels").fill(".*");
    deepEqual(await names(), []);
    match(await textOf(page, "#tables"), /No kernels match/);
  });

  pageTest("says how a kernel used the GPU and the threads", "launch-facts", async (page) => {
    await click(page.locator("#tables"), "force");
    const facts = await textOf(page, "#tables .details");
    for (const fact of [
      /Block\W*16 × 2/,
      /Occupancy\W*50.0%/,
      /Limited by\W*blocks/,
      /Waves\W*2.50/,
    ])
      match(facts, fact);
    await click(page.locator("#tables"), "relax");
    match(await textOf(page, "#tables"), /Threads busy\W*75.0%/);
    match(
      await textOf(page, "#run"),
      /8 threads on 16 cores[^]*Model X \(9.0\), 132 multiprocessors/,
    );
    match(await textOf(page, "#run"), /Waiting for a core\W*500 ms, 5.0%/);
  });

  pageTest("draws a histogram of the calls", "every-part", async (page) => {
    const tables = page.locator("#tables");
    await click(tables, "axpy");
    deepEqual(await linesOf(tables, ".facts > div"), [
      "Mean call | 40.0 ms",
      "Shortest | 10.0 ms",
      "Median | 10.0 ms",
      "99th percentile | 306 ms",
      "Longest | 310 ms",
    ]);
    deepEqual(await barsOf(tables, "kernel"), [
      [0, 2, 100],
      [98, 100, 11],
    ]);
    deepEqual(await ticksOf(tables, "left"), [
      "10 ms @1",
      "20 ms @21",
      "50 ms @47",
      "100 ms @67",
      "200 ms @87",
    ]);
    equal(await textOf(tables, ".readout"), "90 calls (90.0%) took 10.0 ms to 10.6 ms");
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowRight");
    equal(await textOf(tables, ".readout"), "10 calls (10.0%) took 286 ms to 310 ms");
    await click(tables, "axpy");
    equal(await tables.locator(".chart").count(), 0);
  });

  pageTest("draws memory over time", "every-part", async (page) => {
    const memory = page.locator("#memory");
    equal(await textOf(memory, ".peak"), "Peak of 8.00 MiB (8,388,608 bytes) at 5.00 s, in solve");
    deepEqual(await barsOf(memory, "memory"), [
      [10, 50, 36],
      [50, 75, 95],
      [75, 100, 24],
    ]);
    equal((await ticksOf(memory, "bottom")).at(-1), "8 MiB @95");
    equal((await ticksOf(memory, "left"))[2], "4 s @40");
    equal(await textOf(memory, ".readout"), "8.00 MiB at 5.00 s");
    const { x, width } = await memory.locator(".plot").boundingBox();
    const marker = await memory
      .locator(".cursor")
      .evaluate(
        (cursor) =>
          cursor.getBoundingClientRect().left +
          parseFloat(getComputedStyle(cursor, "::after").left),
      );
    equal(Math.round(((marker - x) / width) * 100), 50);
    await memory.locator(".plot").hover({ position: { x: width * 0.3, y: 20 } });
    equal(await textOf(memory, ".readout"), "3.00 MiB at 1.00 s");
    deepEqual((await tableOf(memory, "Views at the peak")).slice(1), [
      "x | 6.00 MiB | 75.0% | 2",
      "y | 2.00 MiB | 25.0% | 1",
    ]);
    deepEqual((await tableOf(memory, "unfreed Views")).slice(1), ["y | 2.00 MiB | 1"]);
    await chooseTab(memory, "Host");
    equal(await textOf(memory, ".peak"), "Peak of 512 B (512 bytes) at 2.00 s");
    deepEqual(await tableOf(memory, "unfreed Views"), []);
  });

  pageTest(
    "does not pass launches off as kernels, or live Views as leaks",
    "unfinished-launches",
    async (page) => {
      match(
        (await textsOf(page, ".warnings li:visible")).join("\n"),
        /had not ended.*\n.*launch times/,
      );
      equal(await textOf(page, ".figures dt >> nth=0"), "Run time so far");
      equal((await linesOf(page, ".budget li"))[0], "Launches | 25.0% | 500 ms");
      match(await textOf(page, "#memory h3"), /^Not yet freed in Cuda 1.00 MiB/);
    },
  );
});

suite("several ranks", () => {
  pageTest("show no sum of their times", "4-ranks", async (page) => {
    deepEqual(await linesOf(page, ".figures > div"), [
      "Run time | 14.0 s | longest rank (2)\nmean 11.0 s",
      "Peak memory | 4.00 MiB | in Host\nhighest rank (1)",
      "Peak of the process | 64.0 MiB | resident\nhighest rank (3)",
    ]);
    deepEqual(await linesOf(page, ".frame"), [
      "Mean rank | 11.0 s",
      "even | 5.00 s",
      "uneven | 3.00 s",
    ]);
    deepEqual(await tableOf(page.locator("#tables"), "kernels"), [
      "Kernel | Time, mean rank | Share of run | Time, slowest rank | Calls, all ranks | Mean call | Median | p99 | Kind",
      "even | 5.00 s | 45.5% | 5.00 s | 20 | 1.00 s | 1.00 s | 1.00 s | for",
      "uneven | 3.00 s | 27.3% | 6.00 s | 4 | 3.00 s | 2.00 s | 6.00 s | for",
    ]);
  });

  pageTest("that were timed differently give one figure", "gpu-and-host", async (page) => {
    match(await textOf(page, ".warnings li"), /timed differently/);
    equal(
      (await linesOf(page, ".figures > div"))[1],
      "In kernels | 8.00 s | mean rank\n80.0% of the run",
    );
    deepEqual(await linesOf(page, ".frame"), ["Mean rank | 10.0 s", "work | 8.00 s"]);
  });

  pageTest(
    "have a column for each metric of a table's rows",
    "4-ranks",
    async (page) => {
      const tables = page.locator("#tables");
      const metricCells = async () =>
        (await tableOf(tables, "kernels")).map((line) => line.split(" | ").slice(9).join(" | "));
      const even = "500 ms | 2.00 KiB | 1,234,567 | 0.123 joules";
      const uneven = "– | – | 0 | 4,322 joules";
      const titles = "Wait, mean rank | Sent, all ranks | Misses, all ranks | Energy, all ranks";
      deepEqual(await metricCells(), [titles, even, uneven]);
      await click(tables, "Energy");
      deepEqual(await metricCells(), [titles, uneven, even]);
    },
    (report) => {
      report.metrics = [
        { id: "wait", title: "Wait", unit: "seconds" },
        { id: "sent", title: "Sent", unit: "bytes" },
        { id: "unused", title: "Unused", unit: "count" },
        { id: "misses", title: "Misses", unit: "count" },
        { id: "energy", title: "Energy", unit: "joules" },
      ];
      report.kernels[0].metrics = { wait: 2, sent: 2048, misses: 1234567, energy: 0.12345 };
      report.kernels[1].metrics = { misses: 0, energy: 4321.9 };
    },
  );

  pageTest(
    "show only means within a merged job's region, and never divide a maximum",
    "4-ranks",
    async (page) => {
      const text = await textOf(page, "main");
      for (const part of ["Time in the region", "of the region", "Longest wait, highest2.00 s"])
        equal(text.includes(part), true, part);
      for (const part of ["of the run", "Outside kernels", "slowest rank", "By rank"])
        equal(text.includes(part), false, part);
    },
    (report) => {
      Object.assign(report, { focus: "solve", outside_kernels: null, files: [], memory: [] });
      report.in_kernels.max = null;
      report.metrics = [{ id: "toString", title: "Longest wait", unit: "seconds", merge: "max" }];
      report.totals.metrics = { toString: 2 };
    },
  );

  pageTest("show which is slow, and which leaks", "4-ranks", async (page) => {
    const ranks = page.locator("#ranks");
    equal(await textOf(ranks, ".readout"), "Rank 2: 11.0 s in kernels, in a run of 14.0 s");
    deepEqual(
      (await barsOf(ranks, "kernel")).map((bar) => bar[2]),
      [48, 48, 75, 48],
    );
    equal((await tableOf(ranks, "kernels"))[1], "uneven | 3.00 s | 2.00 s | 3.00 s | 6.00 s | 2");
    await chooseTab(ranks, "By rank");
    equal((await tableOf(ranks, "ranks"))[1], "rank 2 | node-2.kp.json | 14.0 s | 11.0 s | 3.00 s");
    match(await textOf(page, ".peak"), /4.00 MiB .* on rank 1$/);
    equal((await tableOf(page, "unfreed Views"))[1], "x | 1.00 MiB | 1");
  });
});
