// The editor: a textarea, which CodeMirror takes over in builds that bundle it.

import { byId } from "./dom.js";

/**
 * @typedef {object} Viewer
 * @property {(text: string) => void} setText
 * @property {(failure: import("./socket.js").Failure | undefined, others?: import("./sourcecode.js").Problem[]) => void} showFailure
 * @property {(lines: number[]) => void} light
 *
 * @typedef {Viewer & {focus: (line?: number) => void, showCode: (code: import("./sourcecode.js").Code | undefined) => void}} Editor
 *
 * @typedef {(text: string, replacesAll: boolean) => void} Edited
 */

/** @returns {Promise<typeof import("../../editor/main.js")> | undefined} */
const loadBundle = () => ("bundled" in document.body.dataset ? import(new URL("../../bundle/editor.js", import.meta.url).href) : undefined);

/**
 * Shows IR that cannot be edited. Without the bundle, the text that is in the element stays in view.
 * @param {HTMLElement} parent
 * @param {(line: number) => void} followed
 * @returns {Promise<Viewer>}
 */
export async function createViewer(parent, followed) {
  const bundle = await loadBundle();
  /** @type {Viewer | undefined} made for the first text, which most pages never have */
  let viewer;
  return {
    setText(text) {
      if (text) viewer ??= bundle?.mount(parent, "", undefined, followed);
      viewer?.setText(text);
    },
    showFailure: (failure) => viewer?.showFailure(failure),
    light: (lines) => viewer?.light(lines),
  };
}

/**
 * @param {string} text
 * @param {Edited} edited
 * @param {(line: number) => void} followed called for a click on a line, or Ctrl+Enter
 * @returns {Promise<Editor>}
 */
export async function createEditor(text, edited, followed) {
  const area = byId("source", HTMLTextAreaElement);
  const bundle = await loadBundle();
  if (bundle) {
    const editor = bundle.mount(byId("editor"), text, edited, followed);
    area.remove();
    return editor;
  }
  area.value = text;
  area.hidden = false;
  let replacesAll = false;
  area.addEventListener("beforeinput", () => (replacesAll = !area.value.slice(0, area.selectionStart).trim() && !area.value.slice(area.selectionEnd).trim()));
  area.addEventListener("input", () => edited(area.value, replacesAll));
  const follow = () => area.selectionStart === area.selectionEnd && followed(area.value.slice(0, area.selectionStart).split("\n").length);
  area.addEventListener("click", follow);
  area.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && follow());
  return {
    light() {}, // a textarea cannot colour a line; the history names it
    showCode() {},
    setText(text) {
      if (area.value !== text) area.value = text;
    },
    showFailure(failure) {
      area.ariaInvalid = String(Boolean(failure?.line));
    },
    focus(line) {
      area.focus();
      if (!line) return;
      const lines = area.value.split("\n");
      const end = lines.slice(0, line).join("\n").length;
      area.setSelectionRange(end - (lines[line - 1] ?? "").length, end);
    },
  };
}
