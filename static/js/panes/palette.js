// The search box that reaches any function, block, stage, feature, setting or action. It works the page's own controls.

import { all, byId, first, on, scrollTo } from "../app/dom.js";
import { changedMark, completeBlocks, detailMark } from "./changes.js";

/**
 * @typedef {object} Entry
 * @property {string} kind
 * @property {string} name
 * @property {string} detail
 * @property {string} [alias] is searched, and not shown
 * @property {() => void} go
 */

const mostListed = 50;

/**
 * @param {string} kind
 * @param {Element | null} picker
 * @returns {Entry[]}
 */
function choicesOf(kind, picker) {
  if (!(picker instanceof HTMLSelectElement) || picker.disabled) return [];
  return [...picker.options].map(({ text, value }) => {
    const [name, ...details] = text.replace(changedMark, "").split(detailMark);
    function go() {
      const control = /** @type {HTMLSelectElement} */ (picker);
      completeBlocks(control);
      control.value = value;
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    }
    return { kind, name, detail: details.join(detailMark), alias: kind === "Block" ? "" : value, go };
  });
}

/**
 * @param {[string, () => void][]} actions that have a key and no button
 * @returns {Entry[]} in the order in which equal matches are listed
 */
function entries(actions) {
  completeBlocks(first(document, "#block"));
  const clicking = (/** @type {string} */ kind, /** @type {HTMLElement} */ control, /** @type {string} */ name, detail = "") => ({ kind, name, detail, go: () => control.click() });
  return [
    ...choicesOf("Function", first(document, "#function")),
    ...choicesOf("Block", first(document, "#block")),
    ...all(document, "#rail [role=tab]").map((tab) => ({
      ...clicking("Stage", tab, tab.firstChild?.textContent?.trim() ?? "", tab.title.split("\n")[0].replace(/^.*?: /, "")),
      alias: tab.dataset.stage,
    })),
    ...all(document, "#stage-head button").map((button) => clicking("View", button, button.textContent?.trim() ?? "", button.title)),
    ...all(document, "[data-action]:not(:disabled, [hidden])").map((button) => clicking("Action", button, button.dataset.action ?? "")),
    ...actions.map(([name, go]) => ({ kind: "Action", name, detail: "", go })),
    ...all(document, "#features [data-feature]").map((box) =>
      clicking("Feature", box, box.dataset.feature ?? "", `Turn ${box.matches(":checked") ? "off" : "on"}: ${box.getAttribute("aria-description")}`)),
    ...all(document, "body:not(.is-log) #pickers select, [data-set='compare.against']").flatMap((picker) => choicesOf(picker.ariaLabel ?? "", picker)),
  ];
}

/**
 * Returns the entries that have every word, those whose name is most like the text first.
 * @param {Entry[]} candidates
 * @param {string} text
 */
function matching(candidates, text) {
  const wanted = text.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const ranked = candidates.flatMap((entry) => {
    const name = entry.name.toLowerCase().replace(/^@/, "");
    const whole = `${entry.kind} ${entry.name} ${entry.detail} ${entry.alias ?? ""}`.toLowerCase();
    const likeness = [name === wanted || entry.alias === wanted, name.startsWith(wanted), words.every((word) => name.includes(word)), true];
    return words.every((word) => whole.includes(word)) ? [{ entry, rank: wanted ? likeness.indexOf(true) : 0 }] : [];
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}

/**
 * @param {Entry} entry
 * @param {number} index
 */
function rowOf({ kind, name, detail }, index) {
  const row = Object.assign(document.createElement("div"), { id: `palette-${index}`, role: "option", title: name });
  for (const [tag, textContent] of [["small", kind], ["b", name], ["span", detail]]) row.append(Object.assign(document.createElement(tag), { textContent }));
  return row;
}

/**
 * @param {[string, () => void][]} actions that have a key and no button
 * @returns {() => void} opens the box
 */
export function enablePalette(actions) {
  const [dialog, field, list] = [byId("palette", HTMLDialogElement), byId("palette-text", HTMLInputElement), byId("palette-list")];
  /** @type {Entry[]} */
  let candidates = [];
  /** @type {Entry[]} */
  let listed = [];
  let current = 0;

  /** @param {number} index */
  function mark(index) {
    current = Math.max(0, Math.min(listed.length - 1, index));
    for (const [i, row] of [...list.children].entries()) row.ariaSelected = String(i === current);
    field.ariaActiveDescendantElement = list.children[current] ?? null;
    scrollTo(list.children[current]);
  }

  function search() {
    const matches = matching(candidates, field.value);
    listed = matches.slice(0, mostListed);
    list.replaceChildren(...listed.map(rowOf));
    byId("palette-count").textContent = matches.length > listed.length ? `${listed.length} of ${matches.length}. Type more to narrow them.` : listed.length ? "" : "Nothing matches.";
    mark(0);
  }

  /** @param {Entry | undefined} entry */
  function choose(entry) {
    if (!entry) return;
    dialog.close();
    entry.go();
  }

  field.addEventListener("input", search);
  dialog.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 }[event.key];
    if (by) mark(current + by);
    else if (event.key === "Enter") choose(listed[current]);
    else return;
    event.preventDefault();
  });
  on("click", "#palette [role=option]", (row) => choose(listed[[...list.children].indexOf(row)]));

  return () => {
    [candidates, field.value] = [entries(actions), ""];
    dialog.showModal();
    search();
  };
}
