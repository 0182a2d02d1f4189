// Moving among stages, functions, blocks and steps.

import { all, first, on } from "./dom.js";

/**
 * Shows a tab as chosen at once, so that a held key runs ahead of the server.
 * @param {Element} chosen
 */
export function markTab(chosen) {
  for (const tab of all(document, "[role=tab][data-stage]")) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
}

/** @param {number} by */
export function stepStage(by) {
  const tabs = all(document, "[role=tab][data-stage]").filter((tab) => tab.checkVisibility());
  const next = tabs[tabs.findIndex((tab) => tab.ariaSelected === "true") + by];
  if (document.activeElement?.matches("[role=tab]")) next?.focus();
  next?.click();
}

/**
 * Moves a picker or a slider, as the user would.
 * @param {string} selector
 * @param {number} by
 */
export function stepControl(selector, by) {
  const control = first(document, selector);
  if (control instanceof HTMLSelectElement && !control.disabled && control.options[control.selectedIndex + by]) control.selectedIndex += by;
  else if (control instanceof HTMLInputElement) control.stepUp(by);
  else return;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {(change: import("./store.js").View) => void} look */
export function enableNavigation(look) {
  on("click", "[role=tab][data-stage]", (tab) => {
    markTab(tab);
    look({ stage: tab.dataset.stage });
  });
  on("click", "[data-view]", (control) => look(JSON.parse(control.dataset.view ?? "{}")));
  on("input", "[data-set='view.func']", ({ value }) => look({ func: value }));
  on("input", "[data-set='view.block']", ({ value }) => look({ block: Number(value) }));
  on("input", "[data-set='view.step']", ({ value }) => look({ step: Number(value), node: "" }));
  on("keydown", "[role=tab][data-stage], .step-list", (control, event) => {
    const by = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    if (control.matches(".step-list")) stepControl("#step", by);
    else stepStage(by);
  });
}
