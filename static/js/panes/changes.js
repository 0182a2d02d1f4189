// Moving among the changes of a stage, within a block and on to the next that differs.

import { all, byId, classify, first, scrollTo } from "../app/dom.js";

/** It starts the label of a block that differs, as in web/internal/views/place.go. */
export const changedMark = "● ";
/** It ends the name in the label of a block or a function. */
export const detailMark = " · ";

/** @type {{block: string, steps: number[]} | undefined} the block that is on its way, and the steps to take in it */
let awaited;

const blockPicker = () => /** @type {HTMLSelectElement | null} */ (first(document, "select[aria-label=Block]:not([disabled], [hidden])"));

/**
 * Gives the picker of a long function the blocks that the server only named.
 * @param {Element | null} picker
 */
export function completeBlocks(picker) {
  if (!(picker instanceof HTMLSelectElement && picker.dataset.all)) return;
  /** @type {string[]} */
  const names = JSON.parse(picker.dataset.all);
  const [start, end] = [Number(picker.options[0].value), Number(picker.options[picker.length - 1].value) + 1];
  const options = (/** @type {number} */ from, /** @type {number} */ to) => names.slice(from, to).map((name, i) => new Option(name, String(from + i)));
  picker.prepend(...options(0, start));
  picker.append(...options(end, names.length));
}

/**
 * Picks the next or previous block that differs, as the user would.
 * @param {number} by
 * @returns {boolean} whether there is another such
 */
function stepChangedBlock(by) {
  const picker = blockPicker();
  if (!picker) return false;
  completeBlocks(picker);
  const options = [...picker.options];
  const others = [...options.slice(picker.selectedIndex + 1), ...options.slice(0, picker.selectedIndex)];
  const next = others.filter((option) => option.text.startsWith(changedMark)).at(by < 0 ? -1 : 0);
  if (!next) return false;
  next.selected = true;
  awaited = { block: next.value, steps: [by] };
  for (const type of ["input", "change"]) picker.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}

const changesInView = () => all(document, "[aria-label=Diff] [data-change]");

/** @param {HTMLElement | undefined} change to show, in the diff and in the stage itself */
function goTo(change) {
  if (!change) return;
  for (const other of changesInView()) if (other.matches("button")) other.ariaCurrent = String(other === change);
  const twins = all(document, `[data-change="${change.dataset.change}"]`);
  classify(document, "here", twins);
  for (const twin of twins) scrollTo(twin, "center");
  if (change.matches("button")) change.click();
  const line = first(change, ".added")?.dataset.n;
  if (line && twins.length === 1) scrollTo(first(byId("viewer"), `[data-n="${line}"]`), "center");
}

/**
 * Goes to the next or previous change of the stage.
 * @param {number} by
 */
export function stepChange(by) {
  if (awaited && awaited.block === blockPicker()?.value) {
    awaited.steps.push(by);
    return;
  }
  const changes = changesInView();
  const at = changes.findIndex((change) => change.ariaCurrent === "true" || (change.matches(".here") && !change.matches("button")));
  const end = changes.at(by < 0 ? -1 : 0);
  const next = at < 0 ? end : changes[at + by];
  if (next || !stepChangedBlock(by)) goTo(next ?? end);
}

/** Takes the steps that were waiting for the block which has now come. */
export function resumeChanges() {
  const { block, steps: [entry, ...later] = [] } = awaited ?? {};
  awaited = undefined;
  if (!entry || block !== blockPicker()?.value) return;
  goTo(changesInView().at(entry < 0 ? -1 : 0));
  for (const by of later) stepChange(by);
}
