// Nobody can turn a table's page or choose a tab on paper. So while the browser prints, tables and
// tabs draw all that they have.

export let isPrinting = false;

/** @type {Map<string, () => void>} By key, so an owner that is made anew replaces the old one. */
const printDrawers = new Map();

/** Calls `draw` before and after printing. @param {string} key @param {() => void} draw */
export const redrawForPrint = (key, draw) => printDrawers.set(key, draw);

for (const type of ["beforeprint", "afterprint"]) {
  addEventListener(type, () => {
    isPrinting = type === "beforeprint";
    for (const draw of [...printDrawers.values()]) draw();
  });
}
