// Starting scans, and trying what a scan or an explanation suggests.

import { byId, first, on } from "../app/dom.js";

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("../app/socket.js").Socket} socket
 */
export function enableExperiments(store, socket) {
  const processors = byId("processors", HTMLDialogElement);

  on("click", "[data-do=scan]", ({ value }) => {
    if (value === "processors") processors.showModal();
    // A table that is there still holds, whichever processor has been chosen since.
    if (value === "processors" && first(processors, "table") && !processors.textContent?.includes("Stopped")) return;
    if (value === "features") byId("features").scrollTo(0, 0);
    socket.wishes.scan = value;
    socket.send();
  });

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

  on("click", "[data-do=diff-processors]", ({ value }) => {
    const { input, compare } = store.state;
    const base = /** @type {HTMLInputElement | null} */ (first(processors, ":checked"));
    processors.close();
    store.jump({ input: { ...input, cpu: value }, compare: { ...compare, against: "settings", other: { cpu: base?.value ?? input.cpu } } });
  });
}
