// The block picker of a stage that is a text: it scrolls to a block, follows the scroll, and keeps the place from stage to stage.

import { all, byId, first, on, scrollTo } from "../app/dom.js";
import { completeBlocks } from "./changes.js";

/** @typedef {[line: number, name: string, irName: string]} Place of a block, as placesOf in web/internal/views spells it */

const picker = () => /** @type {HTMLSelectElement | null} */ (first(document, "#block[data-places]"));
const listing = () => first(byId("canvas"), ".listing");
/** @returns {Place[]} */
const places = () => JSON.parse(picker()?.dataset.places ?? "[]");

/** @returns {number[]} the first and the last line in sight; 0 where none is found */
function linesInSight() {
  const box = listing()?.getBoundingClientRect();
  if (!box) return [0, 0];
  const lineAt = (/** @type {number} */ y) => Number(document.elementFromPoint(box.right - 24, y)?.closest("#canvas [data-n]")?.getAttribute("data-n"));
  return [lineAt(box.top + 6), lineAt(box.bottom - 20) || Infinity];
}

/** @param {number} number of the line to put at the top, or else the next that is not folded away */
function scrollToLine(number) {
  const wanted = first(byId("canvas"), `[data-n="${number}"]:not(.before)`);
  wanted?.closest("details")?.toggleAttribute("open", true);
  const rest = wanted?.parentElement ? all(wanted.parentElement, ":scope > :not(.before)") : [];
  scrollTo(rest.find((line) => Number(line.dataset.n) >= number && getComputedStyle(line).display !== "none") ?? wanted?.parentElement?.nextElementSibling, "start");
}

/**
 * @param {import("../app/store.js").Store} store
 * @returns {{followScroll: () => void, keepPlace: () => void}} for when the picker, and the stage, have been patched
 */
export function enableBlocks(store) {
  let chosen = 0;
  /** @type {{place: Place, offset: number} | undefined} the block at the top, and how many of its lines are above that */
  let top;
  let last = { subject: "", stage: "" };

  /** The picker stays on its block for as long as any of that is in sight. */
  function followScroll() {
    const [control, blocks, [from, to]] = [picker(), places(), linesInSight()];
    if (!control || !blocks.length) return;
    const isInSight = blocks[chosen]?.[0] <= to && (blocks[chosen + 1]?.[0] ?? Infinity) > from;
    if (from && !isInSight) chosen = Math.max(blocks.findLastIndex(([line]) => line <= from), 0);
    if (![...control.options].some(({ value }) => Number(value) === chosen)) completeBlocks(control);
    if (chosen < blocks.length) control.value = String(chosen);
  }

  function keepPlace() {
    const [text, blocks, before] = [listing(), places(), last];
    last = { subject: text?.dataset.subject ?? "", stage: text?.dataset.stageName ?? "" };
    if (last.subject !== before.subject) top = undefined;
    if (last.subject === before.subject && last.stage === before.stage && text) return;
    const { place: [, name, irName] = [], offset = 0 } = top ?? {};
    const kept = [blocks.findIndex((b) => b[1] === name && b[2] === irName), blocks.findIndex((b) => b[2] && b[2] === irName)].find((i) => i >= 0);
    chosen = kept ?? Number(picker()?.dataset.opensAt ?? 0);
    // A selection or a step has the stage scroll to itself.
    if (text && blocks[chosen] && !first(text, ".kin, .selected") && !("stepping" in text.dataset)) {
      const line = Math.min(blocks[chosen][0] + (kept === undefined ? 0 : offset), (blocks[chosen + 1]?.[0] ?? Infinity) - 1);
      scrollToLine(kept === undefined && chosen === 0 ? 1 : Math.max(line, 1));
    }
    followScroll();
  }

  byId("canvas").addEventListener("scroll", () => {
    const [blocks, [from]] = [places(), linesInSight()];
    const place = blocks.findLast(([line]) => line <= from) ?? blocks[0];
    if (place && from) top = { place, offset: from - place[0] };
    followScroll();
  }, true);

  on("input", "#block[data-places]", ({ value }) => {
    chosen = Number(value);
    const [line, name] = places()[chosen];
    if (listing()) scrollToLine(line);
    else if (first(byId("canvas"), ".node.block")) store.look({ node: name, centre: name });
    else store.look({ form: "" });
  });
  store.subscribe((cause) => cause === "open" && (last = { subject: "", stage: "" }));
  return { followScroll, keepPlace };
}
