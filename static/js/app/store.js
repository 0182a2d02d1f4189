// The page's state, which web/internal/state defines, and every way to change it.

/**
 * @typedef {object} Settings
 * @property {string} llvm
 * @property {string} triple
 * @property {string} cpu
 * @property {string} opt
 * @property {string} selector
 * @property {string[]} features
 * @property {string} more
 * @property {string} [clang]
 * @property {number} [run] the RUN line that makes llc's input from the source
 *
 * @typedef {Settings & {source: string, base64?: boolean}} Input
 *
 * @typedef {object} Comparison
 * @property {string} [against] empty for the last change
 * @property {Input} [base]
 * @property {Partial<Settings>} [other]
 * @property {string} [func]
 * @property {boolean} [opcodesOnly]
 * @property {boolean} [encodings]
 * @property {Record<string, Input | undefined>} [aside] by their kind, the bases that are not in use; they never leave the tab
 *
 * @typedef {object} View
 * @property {string} [func]
 * @property {number} [block]
 * @property {boolean} [opening]
 * @property {string} [stage]
 * @property {string} [node]
 * @property {number} [step]
 * @property {boolean} [stepping]
 * @property {boolean} [explain]
 * @property {number} [region]
 * @property {string} [anchor]
 * @property {boolean} [cycles]
 * @property {boolean} [madeIR]
 * @property {boolean} [fullText]
 * @property {boolean} [dagAsText]
 * @property {boolean} [codeAsGraph]
 * @property {string} [form]
 * @property {boolean} [pressure]
 * @property {string} [kind]
 * @property {string} [layout]
 * @property {boolean} [changesOnly]
 * @property {string[]} [expanded]
 * @property {string} [centre]
 * @property {boolean} [drawAll]
 *
 * @typedef {{version: number, input: Input, compare: Comparison, view: View}} State
 *
 * @typedef {"open" | "typing" | "setting" | "view" | "tidy"} Cause
 */

/** The selection that stands for the instruction at which most registers are live. */
export const peak = "^0";

/** Keystrokes closer together than this are one change, in milliseconds. */
const burst = 1500;

/**
 * Returns the comparison that follows another, with the base that it leaves put aside.
 * @param {Comparison} from
 * @param {Comparison} to
 * @returns {Comparison}
 */
function keepingBases({ against = "", base, aside }, to) {
  const kind = to.against ?? "";
  return kind === against ? to : { ...to, aside: { ...aside, [against]: base, [kind]: undefined } };
}

export class Store {
  /** @type {((cause: Cause) => void)[]} */
  #listeners = [];
  #lastKeystroke = -Infinity;
  /** Whether the input parses, as far as is known. */
  parsed = true;
  /** @type {string[]} the names in the state that the input no longer has */
  gone = [];

  /** @param {State} state */
  constructor(state) {
    this.state = state;
  }

  /** @param {(cause: Cause) => void} listener */
  subscribe(listener) {
    this.#listeners.push(listener);
  }

  /**
   * @param {Cause} cause
   * @param {Partial<State>} change
   */
  #change(cause, change) {
    const compare = change.compare && cause !== "open" ? { compare: keepingBases(this.state.compare, change.compare) } : {};
    this.state = { ...this.state, ...change, ...compare };
    for (const listener of this.#listeners) listener(cause);
  }

  /** @param {State} state */
  open(state) {
    this.#lastKeystroke = -Infinity;
    this.parsed = true;
    this.#change("open", state);
  }

  /** @param {Partial<State>} change several parts, as one step of the history */
  jump(change) {
    this.#lastKeystroke = -Infinity;
    this.#change("setting", change);
  }

  /**
   * @param {Partial<Input>} change
   * @param {boolean} [isPaste] of a whole text, which is a step of the history by itself
   */
  type(change, isPaste = false) {
    const continues = performance.now() - this.#lastKeystroke < burst;
    this.#lastKeystroke = performance.now();
    this.#changeInput(isPaste ? "setting" : "typing", change, continues);
  }

  /**
   * @param {Partial<Input>} change
   * @param {boolean} [continues] the last change, as one with it
   */
  set(change, continues = false) {
    this.#lastKeystroke = -Infinity;
    this.#changeInput("setting", change, continues);
  }

  /**
   * @param {Cause} cause
   * @param {Partial<Input>} change
   * @param {boolean} continues
   */
  #changeInput(cause, change, continues) {
    const { input, compare } = this.state;
    // What could not be compiled is no base.
    const last = continues || !this.parsed ? {} : compare.against ? { aside: { ...compare.aside, "": input } } : { base: input };
    const view = { ...this.state.view };
    // Typing moves lines, and another selector or target takes other steps.
    if ("source" in change && view.node?.startsWith("L")) view.node = "";
    if (view.node?.startsWith("R")) view.node = "";
    view.anchor &&= "";
    if ("selector" in change || "triple" in change) view.step = 0;
    this.#change(cause, { input: { ...input, ...change }, compare: { ...compare, ...last }, view });
  }

  /**
   * Takes what the server made of the selection: the instruction on a line, and where that is.
   * @param {View} resolved
   */
  resolve({ node = "", func, block = 0, opening }) {
    const { view } = this.state;
    const differs = node !== (view.node ?? "") || func !== (view.func || undefined) || block !== (view.block ?? 0) || opening !== (view.opening || undefined);
    if (differs) this.#change("tidy", { view: { ...view, node, func, block, opening } });
  }

  /** @param {string[]} gone */
  markGone(gone) {
    if (String(gone) === String(this.gone)) return;
    this.gone = gone;
    this.#change("tidy", {});
  }

  /**
   * Takes the server's spelling of the same settings.
   * @param {Settings} settings
   */
  tidy(settings) {
    const input = { ...this.state.input, ...settings };
    const differs = Object.entries(settings).some(([key, value]) => String(value) !== String(Reflect.get(this.state.input, key) ?? ""));
    if (differs) this.#change("tidy", { input });
  }

  /**
   * @param {Comparison} change
   * @param {boolean} [typed]
   */
  compare(change, typed = false) {
    this.#change(typed ? "typing" : "setting", { compare: { ...this.state.compare, ...change } });
  }

  /** @param {View} change */
  look(change) {
    const { view } = this.state;
    const moves = (/** @type {keyof View} */ key) => change[key] !== undefined && (change[key] || 0) !== (view[key] || 0);
    // Blocks, nodes and steps are numbered within their function and block, and each graph opens around the selection.
    /** @type {View} */
    const reset = {
      ...(moves("func") && { block: 0, opening: true }),
      ...((change.block !== undefined || change.node) && { opening: false }),
      ...((moves("func") || moves("block")) && { node: "" }),
      ...((moves("func") || moves("block") || moves("stage")) && { step: 0, expanded: [], drawAll: false, region: 0, anchor: "" }),
      ...((moves("form") || moves("stepping")) && (view.form || change.form) && { step: 0, drawAll: false }),
    };
    if (reset.expanded || moves("dagAsText")) reset.centre = change.node ?? reset.node ?? view.node;
    this.#change("view", { view: { ...view, ...reset, ...change } });
  }
}
