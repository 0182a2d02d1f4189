// The actions of buttons and keys. A button names its own in data-do.

import { stepChange } from "../panes/changes.js";
import { byId, first, on, scrollTo } from "./dom.js";
import { ask, flipTheme, fold } from "./frame.js";
import { enableKeys } from "./keys.js";
import { enablePalette } from "../panes/palette.js";
import { peak } from "./store.js";
import { stepControl, stepStage } from "../panes/navigation.js";

/**
 * @param {string} id of the element whose text to copy
 * @param {HTMLElement} [button]
 */
async function copy(id, button) {
  const source = byId(id);
  // Only secure origins have a clipboard, and a team's host may not be one.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent ?? "");
  else getSelection()?.selectAllChildren(source);
  if (!button) return;
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1200);
}

/**
 * @param {object} page
 * @param {import("./store.js").Store} page.store
 * @param {import("../graph/canvas.js").Canvas} page.canvas
 * @param {import("./editor.js").Editor} page.editor
 * @param {{state: import("./store.js").State}[]} page.examples
 */
export function enableControls({ store, canvas, editor, examples }) {
  /** @type {Record<string, (value: string, button?: HTMLElement) => unknown>} */
  const actions = {
    "next-stage": () => stepStage(1),
    "previous-stage": () => stepStage(-1),
    "next-function": () => stepControl("#function", 1),
    "previous-function": () => stepControl("#function", -1),
    "next-block": () => stepControl("#block", 1),
    "previous-block": () => stepControl("#block", -1),
    "next-step": () => stepControl("#step", 1),
    "previous-step": () => stepControl("#step", -1),
    stage: (stage) => store.look({ stage }),
    form: () => first(document, "#form [aria-pressed=false]")?.click(),
    layout: () => (first(document, "#layouts [aria-pressed=true] + button") ?? first(document, "#layouts button"))?.click(),
    "next-change": () => stepChange(1),
    "previous-change": () => stepChange(-1),
    functions: () => byId("functions", HTMLDialogElement).showModal(),
    stepping: () => first(document, "#stepping")?.click(),
    "full-text": () => store.look({ fullText: !store.state.view.fullText }),
    pressure: () => first(document, "#pressure")?.click(),
    peak: () => store.look({ pressure: true, stepping: false, codeAsGraph: false, node: peak, ...(!first(document, "#pressure") && { stage: "asm" }) }),
    expand: (id) => {
      const { node = "", expanded = [] } = store.state.view;
      store.look({ node: id || node, expanded: [...expanded, id || node] });
    },
    deselect: () => store.look({ node: "" }),
    unfold: () => byId("rail").classList.toggle("unfolded"),
    search: () => byId("search", HTMLInputElement).select(),
    "zoom-in": () => canvas.camera.zoom(1.25),
    "zoom-out": () => canvas.camera.zoom(0.8),
    fit: () => canvas.camera.fit(),
    "listing-line": (line) => scrollTo(first(byId("canvas"), `[data-n="${line}"]`), "center"),
    line: (line) => (fold("left", false), editor.focus(Number(line))),
    features: () => (fold("left", false), byId("feature-filter", HTMLInputElement).select()),
    focus: (selector) => {
      const control = first(document, selector);
      if (control?.closest("#right")) fold("right", false);
      control?.focus();
    },
    compare: (_, button) => {
      ask("diff", button ? undefined : true);
      first(document, "[data-set='compare.against']")?.focus();
    },
    remarks: () => ask("remarks"),
    palette: enablePalette([
      ["Go to the next change", () => stepChange(1)],
      ["Go to the previous change", () => stepChange(-1)],
      ["Go to the peak of live registers", () => actions.peak("")],
      ["Search the stage", () => actions.search("")],
      ["Go to the editor", () => actions.line("")],
      ["Open a file…", () => first(document, "[data-do=open]")?.click()],
    ]),
    example: (index) => {
      const { state } = examples[Number(index)];
      store.open({ ...state, input: { ...state.input, llvm: store.state.input.llvm } });
    },
    "fold-left": () => fold("left"),
    "fold-right": () => fold("right"),
    llvm: (llvm) => store.set({ llvm }),
    "base-llvm": (llvm) => {
      const { base, other } = store.state.compare;
      store.compare({ base: base && { ...base, llvm }, other: other?.llvm ? { ...other, llvm } : other });
    },
    share: () => byId("share", HTMLDialogElement).showModal(),
    theme: flipTheme,
    keys: () => byId("keys", HTMLDialogElement).showModal(),
    copy,
  };

  on("click", "[data-do]", (button) => actions[button.dataset.do ?? ""]?.(button.value, button));

  on("click", "dialog [data-view]", (link) => link.closest("dialog")?.close());
  on("click", ".node .more", (badge) => actions.expand(badge.closest(".node")?.getAttribute("data-node") ?? ""));
  enableKeys((action, value) => actions[action](value));
}
