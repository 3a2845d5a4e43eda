// A run with a GPU for each rank: whose time a figure is, and which space or direction.
const { deepEqual, equal, match } = require("node:assert/strict");
const { chooseTab, click, pageTest, suite, tableOf, textOf, textsOf } = require("./browser.cjs");

async function leaksIn(page, space) {
  await chooseTab(page.locator("#memory"), space);
  const rows = (await tableOf(page, "unfreed Views")).slice(1);
  return [(await textsOf(page, "#memory h3")).at(-1), ...rows];
}

suite("two ranks with a GPU each", () => {
  pageTest(
    "have each GPU's own times, and say where a time was spent",
    "two-gpus",
    async (page) => {
      await chooseTab(page, "Streams");
      deepEqual(await tableOf(page, "streams"), [
        "GPU or stream | Used by ranks | Busy, mean of those | Share of run | Operations, all ranks",
        "GPU 0 | 1 | 2.12 s | 21.2% | ",
        "GPU 0, stream 7 | 1 | 2.00 s | 20.0% | 40",
        "GPU 0, stream 13 | 1 | 517 ms | 5.2% | 9",
        "GPU 1 | 1 | 3.12 s | 31.2% | ",
        "GPU 1, stream 7 | 1 | 3.00 s | 30.0% | 40",
        "GPU 1, stream 13 | 1 | 517 ms | 5.2% | 9",
      ]);
      await chooseTab(page, "Regions");
      match((await tableOf(page.locator("#tables"), "regions"))[1], /^sort \| 3.30 s \| 33.0%/);
      await page.locator(".frame.region").hover();
      equal(
        await textOf(page, ".frame-caption .note"),
        "60.0 ms per rank on the GPU (0.6% of the run) · " +
          "3.30 s per rank on the host (33.0% of the run) · 2 calls on all ranks",
      );

      await chooseTab(page, "Kernels");
      await click(page.locator("#tables"), "pack");
      const bars = [];
      for (const key of ["Home", "ArrowRight", "End"]) {
        await page.getByLabel("Calls by duration").press(key);
        bars.push(await textOf(page, ".details .readout"));
      }
      deepEqual(bars, [
        "2 calls (33.3%) took 983 us",
        "2 calls (33.3%) took 1.07 ms to 1.12 ms",
        "2 calls (33.3%) took 1.20 ms",
      ]);
      match(
        await textOf(page, ".details"),
        /leave out 4 of the 10 calls, which gave the GPU no work/,
      );
    },
  );

  pageTest("have copies that a search finds by direction", "two-gpus", async (page) => {
    await chooseTab(page, "Copies");
    for (const [query, destinations] of [
      ["Host -> Cuda", ["x"]],
      ["cuda<-host", ["x"]],
      ["Cuda → Host", ["count", "cuda_y"]],
      ["_y cuda -> host", ["cuda_y"]],
      ["pinned ->", ["z"]],
      ["x_mirror -> x", ["x"]],
      ["mesh->z", ["z"]],
    ]) {
      await page.getByLabel("Search copies").fill(query);
      deepEqual(await textsOf(page, "#tables td:first-child"), destinations, query);
    }
    await page.getByLabel("Highlight frames").fill("Host -> Cuda");
    await page.keyboard.press("Enter");
    equal(await textOf(page, "#flame-graph [role=status]"), "1 of 1 frame found");
    equal(await textOf(page, ".frame-caption .name"), "x (Cuda) <- x_mirror (Host)");
  });

  pageTest("have their leaks by space, on whichever rank", "merged-gpus", async (page) => {
    deepEqual(await leaksIn(page, "Cuda"), [
      "Never freed in Cuda 18.0 MiB in 2 allocations on all ranks, and 9.00 MiB on rank 0",
      "x | 18.0 MiB | 2",
    ]);
    deepEqual(await leaksIn(page, "Host"), [
      "Never freed in Host 24 B in 2 allocations on all ranks, and 0 B on rank 0",
      "x | 16 B | 1",
      "tag | 8 B | 1",
    ]);
    deepEqual(await textsOf(page, ".finding:has-text('never freed') small"), [
      "in Cuda and Host",
      "in Host",
    ]);
  });

  pageTest("lose no leak of an older merged profile", "older-merged-gpus", async (page) => {
    equal((await leaksIn(page, "Cuda"))[1], "x | 18.0 MiB | 2");
    equal((await leaksIn(page, "Unknown space"))[1], "tag | 8 B | 1");
  });
});
