// CodeMirror, set up for LLVM IR and source code. This is the only code that is bundled.

import { defaultKeymap, history, historyKeymap, toggleComment } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { diagnosticCount, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { costGutter, costsEffect } from "./costs.js";
import { tokens } from "../js/panes/syntax.js";

/** Marks the changes that are not the user's typing. */
const fromPage = Annotation.define();

/**
 * @param {string} grammar
 * @param {EditorView} view
 */
function colours(grammar, view) {
  const marks = [];
  for (let at = view.viewport.from; at <= view.viewport.to; ) {
    const line = view.state.doc.lineAt(at);
    for (const { from, to, kind } of tokens(grammar, line.text)) {
      marks.push(Decoration.mark({ class: `tok-${kind}` }).range(line.from + from, line.from + to));
    }
    at = line.to + 1;
  }
  return Decoration.set(marks);
}

/**
 * Types over a selection. Left to itself the browser would keep the colours with inline styles, which the page's policy forbids.
 * @param {InputEvent} event
 * @param {EditorView} view
 */
function replaceSelection(event, view) {
  const [range] = event.getTargetRanges();
  if (event.inputType !== "insertText" || event.data === null) return false;
  // The editor hears of a new selection a moment after the browser has it.
  if (view.state.selection.main.empty && range && !range.collapsed) {
    view.dispatch({ selection: { anchor: view.posAtDOM(range.startContainer, range.startOffset), head: view.posAtDOM(range.endContainer, range.endOffset) } });
  }
  if (view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** Returns decorations that the page sets, and that move with the text until it sets others. */
function settable() {
  /** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
  const set = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (shown, { effects, changes }) => effects.find((effect) => effect.is(set))?.value ?? shown.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });
  return /** @type {const} */ ([field, set]);
}

const [problem, setProblem] = settable();
const [kin, setKin] = settable();

/**
 * @param {string} name of the language of source code, or empty for IR
 * @param {(line: number) => void} followed
 */
const languageSupport = (name, followed) => [
  EditorState.languageData.of(() => [{ commentTokens: { line: name ? "//" : ";" } }]),
  EditorView.decorations.of((view) => colours(name ? "c" : "ir", view)),
  name ? [costGutter(followed), EditorView.contentAttributes.of({ "aria-description": `${name} source code` })] : [],
];

/**
 * @param {HTMLElement} parent
 * @param {string} doc
 * @param {import("../js/app/editor.js").Edited | undefined} edited without it, the text cannot be changed
 * @param {(line: number) => void} followed
 * @returns {import("../js/app/editor.js").Editor}
 */
export function mount(parent, doc, edited, followed) {
  /** @param {EditorView} view */
  function follow({ state }) {
    if (state.selection.main.empty) followed(state.doc.lineAt(state.selection.main.head).number);
    return true;
  }
  const [language, isReadOnly] = [new Compartment(), !edited];
  let languageName = "";
  const view = new EditorView({
    parent,
    doc,
    extensions: [
      lineNumbers(),
      isReadOnly ? EditorState.readOnly.of(true) : [history(), EditorView.domEventHandlers({ beforeinput: replaceSelection })],
      search({ top: true }),
      bracketMatching(),
      highlightActiveLine(),
      highlightSpecialChars(),
      problem,
      kin,
      keymap.of([{ key: "Mod-Enter", run: follow }, { key: "Mod-/", run: toggleComment }, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      language.of(languageSupport("", followed)),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": isReadOnly ? "What clang made" : "IR", tabindex: "0" }),
      EditorView.cspNonce.of(document.querySelector("script")?.nonce ?? ""),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged || update.transactions.some((t) => t.annotation(fromPage))) return;
        let [next, kept, done] = ["", "", 0];
        update.changes.iterChanges((from, to, _, __, inserted) => {
          const same = whole.slice(done, from);
          [next, kept, done] = [next + same + inserted, kept || same.trim(), to];
        });
        const rest = whole.slice(done);
        whole = next + rest;
        edited?.(whole, !kept && !rest.trim());
      }),
    ],
  });
  // There is no click if the press makes the editor redraw the text under it. The window hears last, once the cursor is placed.
  addEventListener("mouseup", ({ button, target }) => button === 0 && target instanceof Node && view.contentDOM.contains(target) && follow(view));
  /** The editor's text. Joining all of its lines at each keystroke would stall the page on a large log. */
  let whole = view.state.doc.toString();
  const lineAt = (/** @type {number} */ number) => view.state.doc.line(Math.min(number, view.state.doc.lines));
  return {
    setText(text) {
      text = text.replace(/\r\n?/g, "\n");
      if (text === whole) return;
      // Only the part that differs is replaced, so that a saved file keeps its scroll position.
      const old = whole;
      whole = text;
      let [from, tail] = [0, 0];
      while (from < old.length && old[from] === text[from]) from++;
      while (from + tail < Math.min(old.length, text.length) && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
      view.dispatch({ changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) }, annotations: fromPage.of(true) });
      view.dispatch({ effects: EditorView.scrollIntoView(from) });
    },
    showFailure(failure, others = []) {
      const problems = [...(failure ? [{ ...failure, severity: "error" }] : []), ...others].filter(({ line }) => line);
      // An edit may have deleted either of the two.
      if (!problems.length && !view.state.field(problem).size && !diagnosticCount(view.state)) return;
      const placed = problems.map(({ line: number = 0, column, message, severity }) => {
        const line = lineAt(number);
        const start = column ? Math.min(column - 1, line.length) : line.length - line.text.trimStart().length;
        const length = column ? line.text.slice(start).search(/\s|$/) : line.text.trim().length;
        return { line, from: line.from + start, to: line.from + start + length, severity: /** @type {"error" | "warning"} */ (severity === "error" ? severity : "warning"), message };
      });
      // The style sheet shows each line's first message. CodeMirror reads typing back from its elements, and loses the line break after a block widget.
      const notes = placed
        .filter(({ line }, i) => i === placed.findIndex((other) => other.line.from === line.from))
        .map(({ line, severity, message }) => Decoration.line({ class: `cm-problem ${severity}`, attributes: { "data-message": message.split("\n")[0] } }).range(line.from));
      view.dispatch(setDiagnostics(view.state, placed), { effects: setProblem.of(Decoration.set(notes, true)) });
    },
    showCode(code) {
      const name = code?.language ?? "";
      if (name !== languageName) view.dispatch({ effects: language.reconfigure(languageSupport((languageName = name), followed)) });
      if (code) view.dispatch({ effects: costsEffect(view.state.doc, code.costs) });
    },
    light(lines) {
      if (!lines.length && !view.state.field(kin).size) return;
      const starts = lines.map((line) => lineAt(line).from);
      view.dispatch({ effects: setKin.of(Decoration.set(starts.map((at) => Decoration.line({ class: "cm-kin" }).range(at)))) });
      const { scrollTop, clientHeight } = view.scrollDOM;
      const isInSight = starts.map((at) => view.lineBlockAt(at)).some(({ top, bottom }) => bottom > scrollTop && top < scrollTop + clientHeight);
      if (starts.length && !view.hasFocus && !isInSight) view.dispatch({ effects: EditorView.scrollIntoView(starts[0], { y: "nearest", yMargin: 30 }) });
    },
    focus(line) {
      view.focus();
      if (line) view.dispatch({ selection: { anchor: lineAt(line).from }, scrollIntoView: true });
    },
  };
}
