// The pickers, the feature list and the field of extra flags.

import { all, byId, first, on } from "../app/dom.js";

/** How long browsers wait for the next letter of a choice, in milliseconds. */
const typeAheadTime = 1000;

/**
 * Returns the change that a picker makes.
 * @param {import("../app/store.js").Input} input
 * @param {string} field
 * @param {string} value
 * @returns {Partial<import("../app/store.js").Input>}
 */
function pick(input, field, value) {
  if (field !== "triple") return { [field]: value };
  // Processors, features and attributes belong to one architecture, and -march would override the new one.
  return { triple: value, cpu: "", features: [], more: input.more.replace(/(^|\s)--?(march|attribute)[= ]\S+/g, "").trim() };
}

function filterFeatures() {
  const words = byId("feature-filter", HTMLInputElement).value.toLowerCase().split(/\s+/).map((word) => word.replace(/^[-+]/, ""));
  const filtered = byId("features").classList.toggle("filtered", words.some(Boolean));
  for (const row of all(byId("features"), filtered ? ".feature" : ".feature[hidden]")) {
    const text = row.title.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  byId("feature-filter").ariaInvalid = String(Boolean(first(document, ".feature") && !first(document, ".feature:not([hidden])")));
}

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("./panes.js").Panes} panes
 */
export function enableSettings(store, panes) {
  panes.register("pickers", { hasControls: true });
  /** The feature whose box had the focus. A flip moves it up the list, and the focus follows. */
  let focused = "";
  panes.register("features", {
    hasControls: true,
    patchLast(_, patch) {
      focused = first(byId("features"), "[data-feature]:focus")?.dataset.feature ?? "";
      patch();
    },
    patched() {
      filterFeatures();
      if (focused) first(byId("features"), `[data-feature="${CSS.escape(focused)}"]:not(:focus)`)?.focus();
    },
  });
  panes.register("runs", { hasControls: true, patched: () => document.body.classList.toggle("is-log", Boolean(document.getElementById("is-log"))) });
  const more = byId("more", HTMLInputElement);

  // Typing a name into a picker passes through other choices, which are no base for the diff.
  let word = { picker: /** @type {Element | undefined} */ (undefined), at: 0, chose: false };
  const spells = (/** @type {Element} */ picker) => word.picker === picker && performance.now() - word.at < typeAheadTime;
  on("keydown", "[data-set^='input.']", (picker, { key }) => {
    if (key !== "Shift") word = { picker: key.length === 1 ? picker : undefined, at: performance.now(), chose: spells(picker) && word.chose };
  });
  on("change", "[data-set^='input.']", (picker) => {
    store.set(pick(store.state.input, picker.dataset.set?.split(".")[1] ?? "", picker.value), spells(picker) && word.chose);
    word.chose = true;
  });

  on("change", "[data-feature]", (box) => {
    const entry = (box.checked ? "+" : "-") + box.dataset.feature;
    const { features } = store.state.input;
    const others = features.filter((other) => other.slice(1) !== box.dataset.feature);
    // Flipping a feature back withdraws the change, and so all that it switched with it.
    const undoes = others.length < features.length && !features.includes(entry) && box.checked === box.hasAttribute("data-default");
    store.set({ features: undoes ? others : [...others, entry] });
  });
  on("click", "[data-do=drop-feature]", (chip) => store.set({ features: store.state.input.features.filter((entry) => entry !== chip.value) }));

  more.addEventListener("input", () => store.type({ more: more.value }));
  const showMore = () => more.value === store.state.input.more || (more.value = store.state.input.more);
  store.subscribe(showMore);
  showMore();

  on("input", "#feature-filter", filterFeatures);
  on("keydown", "#feature-filter", ({ value }, event) => {
    const boxes = all(byId("features"), ".feature:not([hidden]) input");
    const named = boxes.find((box) => box.dataset.feature === value.trim().replace(/^[-+]/, "")) ?? (boxes.length === 1 ? boxes[0] : undefined);
    if (event.key === "Enter") named?.click();
    if (event.key === "ArrowDown") (named ?? boxes[0])?.focus();
  });
  store.subscribe((cause) => {
    if (cause !== "open") return;
    byId("feature-filter", HTMLInputElement).value = "";
    filterFeatures();
  });
}
