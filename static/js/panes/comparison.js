// The controls of the diff: what to compare with.

import { byId, on } from "../app/dom.js";
import { editorText } from "../app/files.js";
import { arrangeTable, enableTable } from "./table.js";

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("./panes.js").Panes} panes
 */
export function enableComparison(store, panes) {
  panes.register("comparison", { hasControls: true });
  panes.register("function-table", { patched: arrangeTable });
  enableTable();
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
