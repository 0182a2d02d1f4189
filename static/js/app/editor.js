// The IR editor: a textarea, which CodeMirror takes over in builds that bundle it.

import { byId } from "./dom.js";

/**
 * @typedef {object} Editor
 * @property {(text: string) => void} setText
 * @property {(failure: import("./socket.js").Failure | undefined) => void} showFailure
 * @property {(line?: number) => void} focus
 * @property {(lines: number[]) => void} light
 *
 * @typedef {(text: string, replacesAll: boolean) => void} Edited
 */

/**
 * @param {string} text
 * @param {Edited} edited
 * @param {(line: number) => void} followed called for a click on a line, or Ctrl+Enter
 * @returns {Promise<Editor>}
 */
export async function createEditor(text, edited, followed) {
  const area = byId("source", HTMLTextAreaElement);
  if ("bundled" in document.body.dataset) {
    /** @type {typeof import("../../editor/main.js")} */
    const bundle = await import(new URL("../../bundle/editor.js", import.meta.url).href);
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
