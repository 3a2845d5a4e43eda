// Elements are made only here, and strings enter them only as text, so no label can become markup.
import { shortName } from "./data.js";

/**
 * @typedef {Node | string | false | undefined} Content The last two stand for nothing.
 * @typedef {{id: string, title: string, note?: string, hint?: string, content: Content[]}} Part
 *   A section of the page. Its `note` says what it shows, and its `hint` how to use it on a screen.
 */

/** @param {Element} parent @param {Content[]} contents */
export function fill(parent, ...contents) {
  parent.replaceChildren(...contents.flatMap((content) => content || []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {Content[]} contents
 */
export function element(tag, attributes = {}, ...contents) {
  const made = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  fill(made, ...contents);
  return made;
}

/** @param {string} tag @param {Record<string, string>} attributes */
export function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

/** @param {string} className @param {Content} content @param {() => void} action */
export function button(className, content, action) {
  const made = element("button", { type: "button", class: className }, content);
  made.addEventListener("click", action);
  return made;
}

/** @param {number} fraction */
export const cssPercent = (fraction) => `${fraction * 100}%`;

/**
 * A short name, which a click turns into the full one.
 * @param {string} short @param {string} name
 */
export function shortenedLabel(short, name) {
  if (name === short) return element("span", { class: "name" }, name);
  const label = button("name shortened", "", () => show(label.ariaExpanded === "false"));
  /** @param {boolean} inFull */
  function show(inFull) {
    label.setAttribute("aria-expanded", String(inFull));
    label.textContent = inFull ? name : short;
    label.title = inFull ? "Show the short name" : "Show the full name";
  }
  show(false);
  return label;
}

/** @param {string} name */
export const nameLabel = (name) => shortenedLabel(shortName(name), name);

/** @param {[string, string][]} entries A class that sets `--color`, and its meaning. */
export function legend(entries) {
  const items = entries.map(([color, meaning]) => element("li", { class: color }, meaning));
  return element("ul", { class: "legend" }, ...items);
}

/** @param {string} className @param {Content[][]} entries A term and what describes it. */
export function definitions(className, entries) {
  const groups = entries.map(([term, ...values]) => {
    const descriptions = values.map((value) => element("dd", {}, value));
    return element("div", {}, element("dt", {}, term), ...descriptions);
  });
  return element("dl", { class: className }, ...groups);
}
