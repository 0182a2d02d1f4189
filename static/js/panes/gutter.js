// Plots the live registers beside the lines of a listing, as they scroll into sight.

import { all, first } from "../app/dom.js";

/**
 * Gutter in web/internal/scene describes these.
 * @typedef {{colour: number, top: number, limit: number, counts: number[], base?: number[]}} Column
 * @typedef {{columns: Column[], baseLines?: number[]}} Gutter
 */

/** A column's width, and that of the room for its bar, in characters. */
const [columnWidth, barWidth] = [7, 6.4];
/** pressure.css has so many colours. */
const colours = 3;

/** @type {Gutter} */
let gutter = { columns: [] };

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) plot(target);
    }
  },
  { rootMargin: "400px" },
);

/** Finds the page's listing, if it has a gutter, and plots its first lines before they are painted. */
export function plotGutter() {
  watcher.disconnect();
  const listing = first(document, ".listing[data-gutter]");
  if (!listing) return;
  gutter = JSON.parse(listing.dataset.gutter ?? "");
  listing.style.setProperty("--columns", String(gutter.columns.length));
  all(listing, ".chunk").forEach((chunk, i) => (i === 0 ? plot(chunk) : watcher.observe(chunk)));
}

/** @param {Element} chunk */
function plot(chunk) {
  watcher.unobserve(chunk);
  for (const line of all(chunk, ":scope > [data-n]")) {
    const [index, isOfBase] = [Number(line.dataset.n) - 1, line.classList.contains("before")];
    const baseIndex = isOfBase ? -1 : (gutter.baseLines?.[index] ?? 0) - 1;
    const cells = gutter.columns.map((column, place) => {
      const count = (isOfBase ? column.base : column.counts)?.[index] ?? -1;
      return { text: (count < 0 ? "" : String(count)).padEnd(columnWidth), layers: layers(column, place, count, column.base?.[baseIndex] ?? -1) };
    });
    line.dataset.live = cells.map(({ text }) => text).join("");
    line.style.setProperty("--plot", cells.flatMap((cell) => cell.layers).join(",") || "none");
  }
}

/**
 * Returns the backgrounds of one cell, the topmost first: the base's count, the limit, and the bar.
 * @param {Column} column
 * @param {number} place
 * @param {number} count
 * @param {number} base
 */
function layers({ colour, top, limit }, place, count, base) {
  const left = place * columnWidth;
  const length = (/** @type {number} */ registers) => (barWidth * registers) / top;
  const box = (/** @type {string} */ paint, /** @type {number} */ x, /** @type {string} */ width) =>
    `linear-gradient(var(${paint}) 0 0) ${x}ch 0 / ${width} 100% no-repeat`;
  return [
    base >= 0 ? box("--base-pressure", left + length(base), "2px") : "",
    limit > 0 ? box("--limit", left + length(limit), "1px") : "",
    count > 0 ? box(limit > 0 && count > limit ? "--bad-mark" : `--kind-${colour % colours}`, left, `${length(count)}ch`) : "",
  ].filter(Boolean);
}
