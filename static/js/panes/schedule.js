// In a scheduler's stage, Shift and a click ask what orders the selected instruction and the clicked one.

import { byId, first } from "../app/dom.js";

/** @param {import("../app/store.js").Store} store */
export function enableOrdering(store) {
  /** @param {MouseEvent} event */
  const asksForOrder = ({ shiftKey, target }) =>
    shiftKey && target instanceof Element && target.closest(".node, [data-n], .orders [data-view]") &&
    first(document, "#form [data-view*=schedule]") && /^[m#]\d+$/.test(store.state.view.node ?? "");
  // Shift would otherwise select the text between the two.
  byId("stage").addEventListener("mousedown", (event) => asksForOrder(event) && event.preventDefault());
  // This runs before the click selects anything.
  byId("stage").addEventListener("click", (event) => {
    if (asksForOrder(event)) store.look({ anchor: store.state.view.node, form: "schedule", stepping: false, step: 0 });
  });
}
