// What the input column has for source code: clang's flags, and the IR that clang made.

import { byId, on } from "./dom.js";
import { createViewer } from "./editor.js";

/**
 * @typedef {object} Costs by line of the source
 * @property {Record<number, number>} instructions
 * @property {Record<number, number>} registers live at the peak
 * @property {string} kind of those registers
 *
 * @typedef {{message: string, severity: string, line?: number, column?: number}} Problem
 * @typedef {{language: string, diagnostics?: Problem[], costs?: Costs}} Code
 */

/** These fix the order of each value's uses, and any edit would outdate them. */
const useListOrders = /^ *(; )?uselistorder.*\n/gm;

/**
 * @param {import("./store.js").Store} store
 * @param {import("../panes/panes.js").Panes} panes
 * @param {import("./editor.js").Editor} editor
 * @returns {Promise<(result: import("./socket.js").Result) => void>} shows a result in the editors
 */
export async function enableSourceCode(store, panes, editor) {
  const [text, flags] = [byId("made-ir-text"), byId("clang", HTMLInputElement)];
  const viewer = await createViewer(byId("made-ir"), (line) => store.look({ node: `R${line}` }));
  /** @type {number[]} the lines of the IR that the selection came from */
  let lit = [];
  panes.register("made-ir-text", {
    patched() {
      viewer.setText(text.textContent ?? "");
      viewer.light(lit);
    },
  });

  on("click", "[data-do=edit-ir]", ({ value }) => {
    const { input, view } = store.state;
    const forked = { ...input, ...JSON.parse(value), source: (text.textContent ?? "").replace(useListOrders, "") };
    store.jump({ input: forked, compare: {}, view: { ...view, madeIR: false, node: "" } });
    editor.focus(1);
  });

  flags.addEventListener("input", () => store.type({ clang: flags.value }));
  store.subscribe((cause) => {
    // The server trims the flags, which must not take the space that was just typed.
    const wanted = store.state.input.clang ?? "";
    if (flags.value.trim() !== wanted.trim()) flags.value = wanted;
    if (cause === "open") editor.showCode(undefined);
  });
  flags.value = store.state.input.clang ?? "";

  return ({ code, failure, highlight, view }) => {
    const column = byId("editor");
    column.classList.toggle("has-code", Boolean(code));
    column.classList.toggle("shows-ir", Boolean(code && view.madeIR));
    editor.showCode(code);
    editor.showFailure(failure, code?.diagnostics);
    editor.light(highlight.source);
    lit = highlight.ir ?? [];
    viewer.light(lit);
    viewer.showFailure(failure?.ir_line ? { message: failure.message, line: failure.ir_line } : undefined);
  };
}
