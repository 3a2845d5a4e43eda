// node import.cjs <speedscope's package folder> <trace>
// Opens the trace with speedscope's importer, and prints each frame that it would draw, as JSON.
// What the importer had to repair goes to stderr.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

// The package holds only the bundled web page. This runs it up to where it would draw itself.
function loadImporter(folder) {
  const release = path.join(folder, "dist", "release");
  const name = fs.readdirSync(release).find((file) => /^speedscope-.*\.js$/.test(file));
  const bundle = fs.readFileSync(path.join(release, name), "utf8");
  const [, importer] = bundle.match(/\(await (\w+)\)\.importProfilesFromArrayBuffer/);
  const setUp = bundle.slice(0, bundle.lastIndexOf("console.log(`speedscope v"));

  const ignore = () => {};
  const page = {
    console: { log: ignore, warn: console.warn, error: console.error },
    location: { hash: "", protocol: "file:" },
    navigator: { userAgent: "" },
    document: { createElement: () => ({ style: {} }), querySelector: ignore },
    localStorage: {},
    matchMedia: () => ({ addEventListener: ignore }),
    setTimeout: ignore,
    TextDecoder,
    TextEncoder,
  };
  page.window = page.self = page;
  return vm.runInNewContext(`${setUp}return ${importer}})()`, page);
}

function framesOf(profile) {
  const frames = [];
  const open = [];
  profile.forEachCall(
    (node, begin) => open.push({ name: node.frame.name, begin }),
    (node, end) => {
      const names = open.map((frame) => frame.name);
      frames.push({ track: profile.getName(), names, microseconds: end - open.pop().begin });
    },
  );
  return frames;
}

async function main(folder, trace) {
  const importer = await loadImporter(folder);
  const bytes = new Uint8Array(fs.readFileSync(trace));
  const group = await importer.importProfilesFromArrayBuffer(path.basename(trace), bytes.buffer);
  console.log(JSON.stringify(group.profiles.flatMap(framesOf)));
}

main(process.argv[2], process.argv[3]);
