// What a search finds: the texts that hold every word typed, and the copies in a given direction.
import { report } from "./data.js";
import { element } from "./dom.js";

/** @typedef {import("./data.js").Copy} Copy */

/** A word, or two with an arrow between them. Either may be missing, as it is while one types. */
const searchTerm = /(\S*?)\s*(->|→|<-|←)\s*(\S*)|\S+/g;

const copySpaces = new Set(
  report.copies.flatMap((copy) => [copy.from_space.toLowerCase(), copy.to_space.toLowerCase()]),
);

/**
 * A space's whole name means only that space: `Host` is neither `CudaHostPinned` nor `host_x`.
 * @param {string} word @param {string} view @param {string} space
 */
const namesSide = (word, view, space) =>
  word && copySpaces.has(word)
    ? word === space.toLowerCase()
    : `${view} ${space}`.toLowerCase().includes(word);

/** @param {Copy} copy @param {string} from @param {string} to */
const goesBetween = (copy, from, to) =>
  !copy.fill &&
  namesSide(from, copy.from, copy.from_space) &&
  namesSide(to, copy.to, copy.to_space);

/**
 * The test for a row or frame with this `text`, which may be a `copy`. Nothing for an empty query.
 * @param {string} query @returns {((text: string, copy?: Copy) => boolean) | undefined}
 */
export function searchTest(query) {
  const terms = [...query.toLowerCase().matchAll(searchTerm)];
  if (terms.length === 0) return undefined;
  return (text, copy) => {
    const lowerText = text.toLowerCase();
    return terms.every(([term, left, arrow, right]) => {
      if (!arrow || !copy) return lowerText.includes(term);
      const [from, to] = arrow === "->" || arrow === "→" ? [left, right] : [right, left];
      // A label can have an arrow of its own, as in `mesh->x`, and so can a copy's whole name.
      const labels = arrow === "<-" ? copy.name : `${copy.from}\n${copy.to}`;
      return goesBetween(copy, from, to) || labels.toLowerCase().includes(term);
    });
  };
}

/** @param {string} purpose @param {(query: string) => void} search Called at each keystroke. */
export function searchBox(purpose, search) {
  const box = element("input", { type: "search", placeholder: purpose, "aria-label": purpose });
  box.addEventListener("input", () => search(box.value));
  return box;
}

/**
 * Leaves the caret alone while the reader types.
 * @param {HTMLInputElement} box @param {string} query
 */
export function showQuery(box, query) {
  if (box.value !== query) box.value = query;
}
