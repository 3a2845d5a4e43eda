// A view that lived only in the elements would be lost to a reload, a copied address or Back. So
// it lives in the address, as in `#at=tables&tables.tab=Copies`: a control changes the address,
// and whatever depends on the changed fields draws itself again.
//
// A field's name is its owner's key, a dot and a word. A key starts with the id of its section.

/** @typedef {Record<string, string | number>} Changes An empty string restores the default. */

const addressFields = () => new URLSearchParams(location.hash.slice(1));

let fields = addressFields();
/** @type {Map<string, () => void>} By key, so an owner that is made anew replaces the old one. */
const drawers = new Map();
/** The owner in whose search box the reader is typing. All of that is one step for Back. */
let typingIn = "";

/** @param {URLSearchParams} next */
function drawChanges(next) {
  const names = [...fields.keys(), ...next.keys()];
  const changed = names.filter((name) => fields.get(name) !== next.get(name));
  fields = next;
  for (const key of new Set(changed.map((name) => name.replace(/\.[^.]*$/, ""))))
    drawers.get(key)?.();
}

/** @param {"pushState" | "replaceState"} method @param {string} [address] */
function writeHistory(method, address) {
  try {
    history[method]("seen", "", address);
  } catch {
    // Browsers refuse this in some embedded frames, and after many calls in a few seconds. The
    // page still works then, and only its address is behind.
  }
}

/**
 * One step of the reader's, which Back undoes. The address also notes the section that it was in.
 * @param {string} section @param {Changes} changes By the fields' full names.
 * @param {string} [typedIn] The owner's key, if the step is a keystroke in its search box.
 */
export function changeView(section, changes, typedIn = "") {
  const next = new URLSearchParams(fields);
  for (const [name, value] of Object.entries({ at: section, ...changes })) {
    if (value === "") next.delete(name);
    else next.set(name, String(value));
  }
  if (String(next) === String(fields)) return;
  writeHistory(typedIn && typedIn === typingIn ? "replaceState" : "pushState", `#${next}`);
  typingIn = typedIn;
  drawChanges(next);
}

/** The fields of one owner, such as a table. Anyone can type an address, so a value may be anything. */
export class ViewState {
  /** @param {string} key @param {() => void} draw Called whenever one of the fields has changed. */
  constructor(key, draw) {
    this.key = key;
    drawers.set(key, draw);
  }

  /** @param {string} word */
  text(word) {
    return fields.get(`${this.key}.${word}`) ?? "";
  }

  /**
   * The whole numbers below `count` in a field such as `3_14`.
   * @param {string} word @param {number} count
   */
  indices(word, count) {
    const numbers = this.text(word)
      .split("_")
      .filter((text) => /^\d+$/.test(text));
    return numbers.map(Number).filter((index) => index < count);
  }

  /** @param {string} word @param {number} count @returns {number | undefined} */
  index(word, count) {
    return this.indices(word, count)[0];
  }

  /** @param {Changes} changes By word. */
  change(changes, { isTyped = false } = {}) {
    const named = Object.entries(changes).map(([word, value]) => [`${this.key}.${word}`, value]);
    changeView(this.key.split(".")[0], Object.fromEntries(named), isTyped ? this.key : "");
  }
}

/** Scrolls to the section of the last step, or to the row that a link has marked in it. */
function scrollToStep() {
  const section = document.getElementById(fields.get("at") ?? "");
  const marked = section?.querySelector("tr[aria-current]");
  (marked ?? section)?.scrollIntoView({ block: marked ? "center" : "start" });
  return marked;
}

/**
 * A step that takes the reader, and the keyboard's focus, to a row.
 * @param {string} section @param {Changes} changes Those that mark the row.
 */
export function goToRow(section, changes) {
  changeView(section, changes);
  const line = scrollToStep();
  if (!(line instanceof HTMLElement)) return;
  line.tabIndex = -1;
  line.focus({ preventScroll: true });
}

/** Call this once the page is drawn. */
export function followAddress() {
  // After Back or a reload, the browser itself returns to where the reader had scrolled.
  function arrive() {
    if (history.state !== null) return;
    scrollToStep();
    writeHistory("replaceState");
  }
  addEventListener("popstate", () => {
    typingIn = "";
    drawChanges(addressFields());
    arrive();
  });
  arrive();
}
