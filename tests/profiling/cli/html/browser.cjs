// Opens the pages of kp_sample_page from files, as users do, and reads them.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, describe, it } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

let browser;
let folder;

/** Tests that share one browser. */
function suite(title, defineTests) {
  describe(title, () => {
    before(async () => {
      folder = fs.mkdtempSync(path.join(os.tmpdir(), "kp-html-"));
      browser = await chromium.launch({
        executablePath: process.env.KP_CHROMIUM,
        chromiumSandbox: process.getuid?.() !== 0,
        args: ["--disable-gpu", "--disable-quic"],
      });
    });
    after(async () => {
      fs.rmSync(folder, { recursive: true });
      await browser?.close();
    });
    defineTests();
  });
}

const withEditedReport = (html, edit) =>
  html.replace(/(?<=id="data">)[^<]*/, (text) => {
    const report = JSON.parse(text);
    edit(report);
    return JSON.stringify(report);
  });

/**
 * A test that uses one sample's page. It also fails on any request, dialog, exception or console
 * message that it does not take out of `surprises`. `editReport` may change the embedded JSON.
 */
function pageTest(title, sample, use, editReport = undefined) {
  it(title, async () => {
    const file = path.join(folder, `${sample}.html`);
    const url = pathToFileURL(file).href;
    const html = execFileSync(process.env.KP_SAMPLE_PAGE, [sample], { maxBuffer: 1e8 });
    fs.writeFileSync(file, editReport ? withEditedReport(String(html), editReport) : html);
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, hasTouch: true });
    const surprises = [];
    page.on(
      "request",
      (request) => request.url().split("#")[0] !== url && surprises.push(request.url()),
    );
    page.on("console", (message) => surprises.push(message.text()));
    page.on("pageerror", (error) => surprises.push(error.stack));
    page.on("dialog", (dialog) => surprises.push("a dialog") && dialog.dismiss());
    try {
      await page.goto(url);
      assert.deepEqual(surprises, []);
      await nextFrames(page);
      await use(page, surprises);
      assert.deepEqual(surprises, []);
    } finally {
      await page.close();
    }
  });
}

/** Waits until the page has answered a change of size. */
async function nextFrames(page) {
  await page.evaluate(async () => {
    for (let frame = 0; frame < 3; ++frame) await new Promise(requestAnimationFrame);
  });
}

/** What the browser tells the page before it prints. */
const startPrinting = (page) => page.evaluate(() => dispatchEvent(new Event("beforeprint")));

/** Whether the reader sees its top without scrolling. */
const isInWindow = (locator) =>
  locator.evaluate((shown) => {
    const { left, top } = shown.getBoundingClientRect();
    return shown.contains(document.elementFromPoint(left + 5, top + 5));
  });

/** What `kp report --all --full-names` prints for the sample. */
const terminalTextOf = (sample) =>
  execFileSync(process.env.KP_SAMPLE_PAGE, [sample, "--text"], { encoding: "utf8" });

/** For each element that matches, the texts of its children with ` | ` between them. */
const linesOf = (scope, selector) =>
  scope
    .locator(selector)
    .evaluateAll((lines) =>
      lines.map((line) => [...line.children].map((cell) => cell.textContent).join(" | ")),
    );

/** A table's lines, with its headings first. */
const tableOf = (scope, noun) => linesOf(scope, `table[aria-label="${noun}"] tr:not(.details)`);

const textsOf = (scope, selector) => scope.locator(selector).allTextContents();
const textOf = (scope, selector) => scope.locator(selector).textContent();
const click = (scope, name) => scope.getByRole("button", { name }).click();
const chooseTab = (scope, title) =>
  scope.locator("[role=tab]", { hasText: RegExp(`^${title}`) }).click();

/** The bars of one colour in a chart, as [from, to, height] in percent of the plot. */
async function barsOf(scope, color) {
  const outline = await scope.locator(`path.${color}`).getAttribute("d");
  return [...outline.matchAll(/M(\S+) 1V(.+?)H(.+?)V1Z/g)].map(([, from, top, to]) =>
    [from, to, 1 - top].map((fraction) => Math.round(fraction * 100)),
  );
}

module.exports = {
  barsOf,
  chooseTab,
  click,
  isInWindow,
  linesOf,
  nextFrames,
  pageTest,
  startPrinting,
  suite,
  tableOf,
  terminalTextOf,
  textOf,
  textsOf,
};
