// The IR editor: a textarea, which CodeMirror takes over in builds that bundle it.

import { byId } from "./dom.js";

/**
 * @typedef {object} Editor
 * @property {(text: string) => void} setText
 * @property {(failure: import("./socket.js").Failure | undefined) => void} showFailure
 * @property {(line?: number) => void} focus
 */

/**
 * @param {string} text
 * @param {(text: string) => void} edited
 * @returns {Promise<Editor>}
 */
export async function createEditor(text, edited) {
  const area = byId("source", HTMLTextAreaElement);
  if ("bundled" in document.body.dataset) {
    /** @type {typeof import("../editor/main.js")} */
    const bundle = await import(new URL("../bundle/editor.js", import.meta.url).href);
    const editor = bundle.mount(byId("editor"), text, edited);
    area.remove();
    return editor;
  }
  area.value = text;
  area.hidden = false;
  area.addEventListener("input", () => edited(area.value));
  return {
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
