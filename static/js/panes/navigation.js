// Moving among stages, functions, blocks and steps.

import { all, byId, first, on, scrollTo } from "../app/dom.js";
import { completeBlocks, detailMark, resumeChanges } from "./changes.js";

/**
 * Shows a tab as chosen at once, so that a held key runs ahead of the server.
 * @param {Element} chosen
 */
function markTab(chosen) {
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
  if (control instanceof HTMLSelectElement && !control.disabled) {
    const options = [...control.options].filter((option) => option.selected || !option.hidden);
    const next = options[options.findIndex((option) => option.selected) + by];
    if (!next) return;
    next.selected = true;
  } else if (control instanceof HTMLInputElement) control.stepUp(by);
  else return;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/** With more functions than this, their picker gets a filter. */
const manyFunctions = 8;

/** @returns {HTMLOptionElement[]} the functions that the filter lets through */
function filterFunctions() {
  const filter = byId("function-filter", HTMLInputElement);
  const options = /** @type {HTMLOptionElement[]} */ (all(document, "#function option"));
  filter.hidden = options.length <= manyFunctions;
  const words = filter.hidden ? [] : filter.value.toLowerCase().split(/\s+/);
  for (const option of options) option.hidden = !words.every((word) => `${option.text.split(detailMark)[0]} ${option.value}`.toLowerCase().includes(word));
  const matches = options.filter((option) => !option.hidden);
  filter.ariaInvalid = String(matches.length === 0);
  return matches;
}

/** @returns {HTMLElement[]} the steps that the filter lets through */
function filterSteps() {
  const wanted = document.querySelector("input#step-filter");
  const text = wanted instanceof HTMLInputElement ? wanted.value.trim().toLowerCase() : "";
  first(document, ".step-list")?.classList.toggle("filtered", text !== "");
  return all(document, "#steps [role=option]").filter((row) => {
    const matches = !text || row.textContent?.toLowerCase().includes(text);
    row.hidden = !matches && row.ariaSelected !== "true";
    return matches;
  });
}

/** @param {(change: import("../app/store.js").View) => void} look */
export function enableNavigation(look) {
  on("click", "[role=tab][data-stage]", (tab) => {
    markTab(tab);
    look({ stage: tab.dataset.stage });
  });
  on("click", "[data-view]", (control) => {
    /** @type {import("../app/store.js").View} */
    const change = JSON.parse(control.dataset.view ?? "{}");
    const name = CSS.escape(change.node ?? "");
    const outOfSight = name && !first(byId("canvas"), `[data-node="${name}"], [data-leaf="${name}"]`);
    look(outOfSight ? { ...change, centre: change.node } : change);
  });
  on("input", "#function-filter", () => {
    const matches = filterFunctions();
    if (matches.length && !matches.some((option) => option.selected)) look({ func: matches[0].value });
  });
  for (const type of /** @type {const} */ (["pointerdown", "focusin"])) on(type, "#block", completeBlocks);
  on("input", "[data-set='view.func']", ({ value }) => look({ func: value }));
  on("input", "[data-set='view.block']", ({ value }) => look({ block: Number(value) }));
  on("input", "[data-set='view.step']", ({ value, dataset }) =>
    // In a schedule, the pick takes the selection's place.
    look({ step: Number(value), ...(dataset.region && { region: Number(dataset.region), node: "" }) }));
  on("input", "[data-set='view.region']", ({ value }) => look({ region: Number(value), node: "", centre: "", step: 0, expanded: [], drawAll: false }));
  on("keydown", ".orders [role=button]", (unit, event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    unit.click();
  });
  on("input", "#step-filter", () => {
    const matches = filterSteps();
    if (!matches.some((row) => row.ariaSelected === "true")) matches[0]?.click();
  });
  on("keydown", "#step-filter", (_, { key }) => {
    const matches = filterSteps();
    if (key === "Enter") matches[(matches.findIndex((row) => row.ariaSelected === "true") + 1) % matches.length]?.click();
  });
  on("keydown", "[role=tab][data-stage], .step-list", (control, event) => {
    const by = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    if (control.matches(".step-list")) stepControl("#step", by);
    else stepStage(by);
  });
}

/**
 * Measuring forces a layout, which can wait for the frame that needs one anyway.
 * @param {string} id of a pane
 */
const revealChosen = (id) => requestAnimationFrame(() => scrollTo(first(byId(id), "[aria-selected=true], .orders [aria-current=true]")));

/** On a phone, the rail scrolls sideways. */
function revealTabInStrip() {
  const [rail, tab] = [byId("rail"), first(byId("rail"), "[aria-selected=true]")];
  if (!tab || rail.scrollWidth <= rail.clientWidth) return;
  const [inner, outer] = [tab.getBoundingClientRect(), rail.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right) rail.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
}

/**
 * @param {import("./panes.js").Panes} panes
 * @param {() => void} followScroll has the block picker name the part of a text that is in sight
 */
export function registerNavigation(panes, followScroll) {
  panes.register("place", {
    hasControls: true,
    patched() {
      filterFunctions();
      completeBlocks(first(document, "#block:focus"));
      resumeChanges();
      requestAnimationFrame(followScroll);
    },
  });
  panes.register("steps", {
    patched() {
      filterSteps();
      revealChosen("steps");
    },
  });
  panes.register("rail", {
    patched() {
      revealChosen("rail");
      requestAnimationFrame(revealTabInStrip);
    },
  });
  byId("rail").addEventListener("click", ({ target }) => panes.distrust("rail", [target, first(byId("rail"), "[aria-selected=true]")]));
}
