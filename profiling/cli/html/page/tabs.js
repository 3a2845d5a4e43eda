// Tabs, of which the screen shows one, and paper all.
import { button, element, fill } from "./dom.js";
import { isPrinting, redrawForPrint } from "./printing.js";
import { ViewState } from "./view_state.js";

/**
 * Each panel is made when it is first chosen.
 * @param {string} key For the address.
 * @param {{title: string, badge: string, make: () => Node}[]} choices At least one.
 */
export function tabs(key, choices) {
  const view = new ViewState(key, draw);
  /** @type {Node[]} */
  const panels = [];
  const panel = element("div", { role: "tabpanel" });
  /** @param {number} index */
  const choose = (index) => view.change({ tab: index === 0 ? "" : choices[index].title });
  /** @param {number} index */
  const panelOf = (index) => (panels[index] ??= choices[index].make());
  const buttons = choices.map(({ title, badge }, index) => {
    const tab = button("tab", `${title} `, () => choose(index));
    tab.append(element("small", {}, badge));
    tab.setAttribute("role", "tab");
    tab.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: choices.length - 1, ArrowRight: 1 }[event.key];
      if (step === undefined || event.altKey) return;
      event.preventDefault();
      const next = (index + step) % choices.length;
      choose(next);
      buttons[next].focus();
    });
    return tab;
  });

  const everyPanel = () =>
    choices.flatMap(({ title, badge }, index) => [
      element("h3", { class: "tab-title" }, `${title} `, element("small", {}, badge)),
      panelOf(index),
    ]);

  function draw() {
    const chosen = Math.max(
      0,
      choices.findIndex(({ title }) => title === view.text("tab")),
    );
    buttons.forEach((tab, index) => {
      tab.setAttribute("aria-selected", String(index === chosen));
      tab.tabIndex = index === chosen ? 0 : -1;
    });
    panel.setAttribute("aria-label", choices[chosen].title);
    fill(panel, ...(isPrinting ? everyPanel() : [panelOf(chosen)]));
  }
  redrawForPrint(key, draw);
  draw();
  return element("div", {}, element("div", { role: "tablist" }, ...buttons), panel);
}
