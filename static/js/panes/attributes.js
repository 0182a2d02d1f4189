// The controls of function attributes. Each change is a flag -attribute=KEY=VALUE among the extra flags.

import { on } from "../app/dom.js";

/**
 * Returns extra flags without those for some attributes.
 * @param {string} more
 * @param {string[]} keys
 */
const without = (more, keys) => more.replace(/(?:^|\s+)--?attribute[= ]([\w.-]+)=\S*/g, (flag, key) => (keys.includes(key) ? "" : flag)).trim();

/**
 * Returns extra flags with these in place of others for the same attributes.
 * @param {string} more
 * @param {string[]} flags
 */
export const withAttributes = (more, flags) => [without(more, flags.map((flag) => flag.split("=")[1])), ...flags].join(" ").trim();

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("./panes.js").Panes} panes
 */
export function enableAttributes(store, panes) {
  panes.register("attributes", { hasControls: true });
  const change = (/** @type {string} */ more) => more === store.state.input.more || store.set({ more });

  /** @param {HTMLInputElement} field */
  function take(field) {
    if (/\s/.test(field.value)) field.value = field.value.replace(/\s/g, "");
    if (!field.reportValidity()) return;
    const { attribute: key = "", own } = field.dataset;
    const { more } = store.state.input;
    change(field.value === own ? without(more, [key]) : withAttributes(more, [`-attribute=${key}=${field.value}`]));
  }
  on("change", "[data-attribute]", take);
  on("click", "[data-do=undo-attribute]", ({ value, parentElement }) => {
    change(without(store.state.input.more, [value]));
    // The button goes, so its field takes the focus. A field that has it keeps its text when the pane is patched.
    const field = /** @type {HTMLInputElement | null | undefined} */ (parentElement?.querySelector("[data-attribute]"));
    if (field) field.value = field.dataset.own ?? "";
    field?.focus();
  });
  on("click", "[data-do=set-attributes]", ({ value }) => change(withAttributes(store.state.input.more, JSON.parse(value))));
}
