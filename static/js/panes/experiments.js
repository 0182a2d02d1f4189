// Starting scans, and trying what a scan or an explanation suggests.

import { byId, first, on } from "../app/dom.js";
import { withAttributes } from "./attributes.js";

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("../app/socket.js").Socket} socket
 */
export function enableExperiments(store, socket) {
  const processors = byId("processors", HTMLDialogElement);

  const scan = (/** @type {string} */ kind) => {
    socket.wishes.scan = kind;
    socket.send();
  };
  on("click", "[data-do=scan]", ({ value }) => {
    if (value === "processors") processors.showModal();
    if (value === "features") byId("features").scrollTo(0, 0);
    if (value !== "processors" || !first(processors, "table[data-holds]")) scan(value);
  });
  on("click", "[data-do=scan-again]", () => scan("processors"));

  on("click", "[data-do=continue]", (button) => {
    socket.wishes.continue = button.value;
    byId("stage").ariaBusy = "true";
    socket.send();
  });

  on("click", "[data-do=use-settings]", ({ value }) => store.set(JSON.parse(value)));

  /** @param {HTMLElement} row of a feature that a scan found to matter */
  function showFeature(row) {
    /** @type {{scanned: import("../app/store.js").Settings, features: string[], func: string, stage: string}} */
    const { scanned, features, func, stage } = JSON.parse(first(row, ".effect")?.getAttribute("value") ?? "");
    const { input, compare, view } = store.state;
    const base = { ...input, ...scanned };
    store.jump({
      input: { ...base, features: [...base.features, ...features] },
      compare: { ...compare, against: "", base },
      view: { ...view, func, stage, explain: false, step: 0 },
    });
  }
  // The box itself still adds the feature to the settings in force.
  on("click", ".feature.matters", (row, event) => {
    if (event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    showFeature(row);
  });
  on("keydown", ".feature.matters", (row, { key }) => key === "Enter" && showFeature(row));

  on("click", "[data-do=apply]", ({ value }) => {
    /** @type {{features?: string[], processor?: string, selector?: string, llvm?: string}} */
    const trial = JSON.parse(value);
    const { input, compare, view } = store.state;
    const { features = [], processor: cpu = input.cpu, selector = input.selector, llvm = input.llvm } = trial;
    store.jump({
      input: { ...input, cpu, selector, llvm, features: [...input.features, ...features] },
      compare: { ...compare, against: "", base: input },
      view: { ...view, explain: false, step: 0 },
    });
  });

  on("click", "[data-do=apply-attributes]", ({ value }) => {
    const { input, compare, view } = store.state;
    store.jump({
      input: { ...input, more: withAttributes(input.more, JSON.parse(value)) },
      compare: { ...compare, against: "", base: input },
      view: { ...view, explain: false, step: 0, node: "" },
    });
  });

  // A stored link may hold an offer that has only new lines for the source.
  on("click", "[data-do=apply-lines]", ({ value }) => {
    /** @type {Record<string, string>} the new lines, by their numbers */
    const edits = JSON.parse(value);
    const { input, compare, view } = store.state;
    const lines = input.source.split("\n");
    for (const [number, text] of Object.entries(edits)) lines[Number(number) - 1] = text;
    store.jump({
      input: { ...input, source: lines.join("\n") },
      compare: { ...compare, against: "", base: input },
      view: { ...view, explain: false, step: 0, node: "" },
    });
  });

  /** Returns the processor that is chosen in the row of a control. */
  const memberBeside = (/** @type {Element | null | undefined} */ control) => control?.closest("tr")?.querySelector("select")?.value;
  on("click", "[data-do=diff-processors]", (button) => {
    const { input, compare } = store.state;
    const [cpu = input.cpu, base = input.cpu] = [button, first(processors, "input:checked")].map(memberBeside);
    processors.close();
    store.jump({ input: { ...input, cpu }, compare: { ...compare, against: "settings", other: { cpu: base } } });
  });
}
