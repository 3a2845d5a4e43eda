// Quantities in the same words as base/text/units.hpp, so that the page agrees with the terminal.
import { shareOfRun, whole } from "./data.js";

/**
 * `toFixed` rounds an exact tie such as 1.125 up, but C++ rounds it to the even digit.
 * @param {number} value @param {number} decimals
 */
export function fixedText(value, decimals) {
  const moreDigits = 30;
  const exact = value.toFixed(decimals + moreDigits);
  const kept = exact.slice(0, -moreDigits).replace(/\.$/, "");
  const roundsDown = /^50*$/.test(exact.slice(-moreDigits)) && /[02468]$/.test(kept);
  return roundsDown ? kept : value.toFixed(decimals);
}

/** @param {number} value @param {number} step @param {string[]} units */
function inBestUnit(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= step;
  let decimals = value >= 9.995 ? 1 : 2;
  if (unit === 0 || value >= 99.95) decimals = 0;
  return `${fixedText(value, decimals)} ${units[unit]}`;
}

/** @param {number} seconds */
export const secondsText = (seconds) =>
  seconds === 0 ? "0 s" : inBestUnit(seconds * 1e9, 1000, ["ns", "us", "ms", "s"]);

/** @param {number} bytes */
export const bytesText = (bytes) =>
  inBestUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);

/** @param {number} joules */
export const joulesText = (joules) =>
  inBestUnit(joules * 1e3, 1000, ["mJ", "J", "kJ", "MJ", "GJ", "TJ"]);

/** @param {number} watts */
export const wattsText = (watts) => inBestUnit(watts * 1e3, 1000, ["mW", "W", "kW", "MW"]);

/** @param {number} count */
export const countText = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/** Whole from 100 on, and else with three digits. @param {number} value */
export const numberText = (value) =>
  Math.abs(value) >= 100 ? countText(Math.round(value)) : String(Number(value.toPrecision(3)));

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${countText(count)} ${count === 1 ? noun : plural}`;

/** @param {number} share */
export const percentText = (share) =>
  share > 0 && share < 0.0005 ? "<0.1%" : `${fixedText(share * 100, share < 9.9995 ? 1 : 0)}%`;

/** @param {number} share */
export const wholePercentText = (share) => `${Math.round(share * 100)}%`;

/** @param {number} seconds The mean rank's. */
export const shareText = (seconds) => `${percentText(shareOfRun(seconds))} of the ${whole}`;
