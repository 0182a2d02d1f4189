// The controls of the diff: what to compare with, and moving among the changes.

import { all, byId, classify, first, on, scrollTo } from "../app/dom.js";
import { editorText } from "../app/files.js";

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("./panes.js").Panes} panes
 */
export function enableComparison(store, panes) {
  panes.register("comparison", { hasControls: true });
  const otherText = byId("base-source", HTMLTextAreaElement);
  const field = (/** @type {HTMLElement} */ control) => control.dataset.set?.split(".")[1] ?? "";

  on("change", "[data-set='compare.against']", ({ value }) => {
    const { input, compare } = store.state;
    const fresh = { pinned: input, text: { ...input, source: editorText(input), base64: false } }[value];
    if (value !== (compare.against ?? "")) store.compare({ against: value, base: compare.aside?.[value] ?? fresh, func: "" });
  });
  on("click", "[data-do=pin]", () => store.compare({ against: "pinned", base: store.state.input }));
  on("change", "[data-set='compare.func']", ({ value }) => store.compare({ func: value }));
  on("change", "[type=checkbox][data-set^='compare.']", (box) => store.compare({ [field(box)]: box.checked }));
  on("input", "[data-set^='other.']", (control) => {
    store.compare({ other: { ...store.state.compare.other, [field(control)]: control.value } }, control.type === "text");
  });
  otherText.addEventListener("input", () => store.compare({ base: { ...store.state.input, source: otherText.value, base64: false } }, true));

  function showOtherText() {
    const { against, base } = store.state.compare;
    byId("base-editor").hidden = against !== "text";
    const text = against === "text" && base ? editorText(base) : "";
    if (otherText.value !== text) otherText.value = text;
  }
  store.subscribe(showOtherText);
  showOtherText();
}

/**
 * Goes to the next or previous change of the stage, in the diff and in the stage itself.
 * @param {number} by
 */
export function stepChange(by) {
  const changes = all(byId("diff"), "[data-change]");
  const at = changes.findIndex((change) => change.ariaCurrent === "true" || change.classList.contains("here"));
  const next = changes.at(at < 0 && by < 0 ? -1 : (at + by) % changes.length);
  if (!next) return;
  for (const change of changes) change.ariaCurrent &&= String(change === next);
  const twins = all(document, `[data-change="${next.dataset.change}"]`);
  classify(document, "here", twins);
  for (const twin of twins) scrollTo(twin, "center");
  if (next.matches("button")) next.click();
  const line = first(next, ".added")?.dataset.n;
  if (line && twins.length === 1) scrollTo(first(byId("canvas"), `[data-n="${line}"]`), "center");
}
