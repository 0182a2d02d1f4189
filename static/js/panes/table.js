// Sorts and filters the table of functions, in the page and in the panel.

import { all, first, on } from "../app/dom.js";

/** The heading of the column that orders the rows, and which way. */
let order = { column: "", isReversed: false };

/**
 * Returns what a cell is sorted by: the numbers that it names, or else its text.
 * @param {HTMLTableCellElement} cell
 * @returns {(number | string)[]}
 */
const keysOf = (cell) => cell.dataset.sort?.split(" ").map(Number) ?? [cell.textContent?.trim() ?? ""];

/**
 * @param {(number | string)[]} a
 * @param {(number | string)[]} b
 */
function compareKeys(a, b) {
  const at = a.findIndex((key, i) => key !== b[i]);
  if (at < 0) return 0;
  return typeof a[at] === "number" ? Number(a[at]) - Number(b[at]) : String(a[at]).localeCompare(String(b[at]), "en", { numeric: true });
}

/** Gives the table the order and the filter that were chosen. */
export function arrangeTable() {
  const table = first(document, "#function-table table");
  const filter = first(document, "#function-table input");
  if (!(table instanceof HTMLTableElement && filter instanceof HTMLInputElement)) return;
  const headings = all(table, "thead th");
  const column = headings.findIndex((heading) => heading.textContent?.trim() === order.column);
  headings.forEach((heading, i) => (heading.ariaSort = i === column ? (order.isReversed ? "descending" : "ascending") : null));

  const rows = [...table.tBodies[0].rows];
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  first(document, "#function-table output")?.replaceChildren(filter.value ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : "");
  if (column < 0) return;
  const keyed = rows.map((row) => ({ row, keys: keysOf(row.cells[column]) }));
  keyed.sort((a, b) => compareKeys(a.keys, b.keys) * (order.isReversed ? -1 : 1));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

export function enableTable() {
  on("input", "#function-table input", arrangeTable);
  on("click", "#function-table thead button", (button) => {
    const column = button.textContent?.trim() ?? "";
    // Figures start with the largest change for the worse.
    order = { column, isReversed: column === order.column ? !order.isReversed : "descending" in button.dataset };
    arrangeTable();
  });
}
