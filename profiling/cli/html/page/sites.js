// The source lines from which something was called. One label can be used in several places.
import { button, element, shortenedLabel } from "./dom.js";
import { countText, percentText } from "./units.js";

/** @typedef {import("./data.js").Site} Site */

const sitesInBrief = 3;

/**
 * Without debug information, only the function is known.
 * @param {Site} site @param {string | null | undefined} file Its file, as it is to be shown.
 */
const placeText = (site, file) =>
  [file && `${file}:${site.line}`, site.function].filter(Boolean).join(" in ");

/** @param {Site[]} sites @param {(site: Site) => Node} label */
const siteLines = (sites, label) =>
  sites.map((site) => {
    const share = sites.length > 1 && ` (${percentText(site.share)} of calls)`;
    return element("div", { class: "site note" }, "at ", label(site), share);
  });

/** @param {Site[]} sites */
export function fullSites(sites) {
  /** @param {Site} site */
  const label = (site) => element("span", { class: "name" }, placeText(site, site.file));
  return sites.length > 0 && element("div", { class: "sites" }, ...siteLines(sites, label));
}

/**
 * The most frequent places, without their folders. A click shows what is left out.
 * @param {Site[]} sites
 */
export function briefSites(sites) {
  const lines = siteLines(sites, (site) =>
    shortenedLabel(placeText(site, site.file?.split("/").pop()), placeText(site, site.file)),
  );
  const rest = element("div", { hidden: "" }, ...lines.splice(sitesInBrief));
  const more = button("link", `${countText(rest.children.length)} more`, () => {
    rest.hidden = !rest.hidden;
    more.setAttribute("aria-expanded", String(!rest.hidden));
  });
  more.setAttribute("aria-expanded", "false");
  const folded = sites.length > sitesInBrief ? [more, rest] : [];
  return sites.length > 0 && element("div", { class: "sites" }, ...lines, ...folded);
}
