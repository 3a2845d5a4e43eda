// Reads the text of `kp report --all --full-names`.

/**
 * A table's cells are aligned to the right ends of their headings, and a row's name comes last.
 * Blank cells are left out.
 */
function tableIn([head, ...lines]) {
  const headings = [...head.matchAll(/\S+(?: \S+)*/g)];
  const { 0: title, index: nameStart } = headings.pop();
  const ends = headings.map((heading) => heading.index + heading[0].length);
  const rows = lines.map((line) => {
    const cells = headings.map(([heading], column) => [
      heading,
      line.slice(ends[column - 1] ?? 0, ends[column]).trim(),
    ]);
    const name = line.slice(nameStart);
    return {
      name: name.trim(),
      isIndented: name.startsWith(" "),
      cells: Object.fromEntries(cells.filter(([, cell]) => cell !== "")),
    };
  });
  // An indented row is a part of the last one that is not.
  rows.reduce((parent, row) => (row.isIndented ? (row.parent = parent) : row.name), "");
  return { title, rows };
}

function findingsIn([, ...lines]) {
  return lines
    .join("\n")
    .split(/^ {2}(?=\S)/m)
    .slice(1)
    .map((text) => {
      const [first, ...rest] = text.split("\n").map((line) => line.trim());
      const [, id, subject, atMost, saving] = first.match(
        /^([\w-]+): (.*?)(?: \((at most )?([\d.]+ [num]?s)\))?$/,
      );
      const isSite = (line) => line.startsWith("at ");
      const advice = rest.filter((line) => line && !isSite(line)).join(" ");
      return { id, subject, atMost, saving, sites: rest.filter(isSite), advice };
    });
}

function readTerminalReport(text) {
  const [, ...blocks] = text
    .trimEnd()
    .split("\n\n")
    .map((block) => block.split("\n"));
  const findings = blocks.find(([head]) => head.startsWith("Findings"));
  return {
    tables: blocks.filter(([head]) => head.startsWith(" ")).map(tableIn),
    findings: findings ? findingsIn(findings) : [],
  };
}

module.exports = { readTerminalReport };
