// Folds the lesser parts of instructions away, while the clipboard still gets LLVM's full text. listing.js marks those parts.

import { all, on } from "../app/dom.js";

/** @param {Node} node */
const lineOf = (node) => (node instanceof Element ? node : node.parentElement)?.closest(".chunk > div");

/** @param {Range} range within one line */
function isAllFolded(range) {
  const contents = range.cloneContents();
  for (const fold of all(contents, ".fold")) fold.remove();
  return !contents.textContent?.trim();
}

/**
 * Returns the text of a range of a listing. One that reaches a line's visible start or end takes what is folded beyond.
 * @param {Range} selected
 */
function fullText(selected) {
  const range = selected.cloneRange();
  const [start, end] = [lineOf(range.startContainer), lineOf(range.endContainer)];
  const [head, tail] = [new Range(), new Range()];
  if (start) {
    head.setStart(start, 0);
    head.setEnd(range.startContainer, range.startOffset);
    if (isAllFolded(head)) range.setStart(start, 0);
  }
  if (end) {
    tail.selectNodeContents(end);
    tail.setStart(range.endContainer, range.endOffset);
    if (isAllFolded(tail)) range.setEnd(end, end.childNodes.length);
  }
  const contents = range.cloneContents();
  const lines = all(contents, "[data-n]");
  return lines.length ? lines.map((line) => line.textContent).join("\n") : (contents.textContent ?? "");
}

/** @param {import("../app/store.js").Store} store */
export function enableFolding(store) {
  const fold = () => document.body.classList.toggle("folds", !store.state.view.fullText);
  store.subscribe(fold);
  fold();
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const range = selection?.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0) : undefined;
    const around = range?.commonAncestorContainer;
    if (!range || !(around instanceof Element ? around : around?.parentElement)?.closest(".listing")) return;
    event.clipboardData?.setData("text/plain", fullText(range));
    event.preventDefault();
  });
  on("keydown", ".listing", (listing, event) => {
    if (event.key !== "a" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    getSelection()?.selectAllChildren(listing);
  });
}
