// Files in and out: the picker, dropping, the file that the server watches, and downloads.

import { byId, on } from "./dom.js";

/** The limit on a log, which is the largest kind of input. */
const largestFile = 64 << 20;

/** @param {string} binary one character to a byte */
const isBitcode = (binary) => binary.startsWith("BC\xc0\xde") || binary.startsWith("\xde\xc0\x17\x0b");

/**
 * Returns what the editor shows for an input.
 * @param {{source: string, base64?: boolean}} input
 */
export function editorText({ source, base64 }) {
  if (!base64) return source;
  const binary = atob(source);
  if (isBitcode(binary)) return "; This input is bitcode, which the input stage shows as IR.\n; Typing here replaces it.\n";
  return new TextDecoder().decode(Uint8Array.from(binary, (c) => c.charCodeAt(0)));
}

/**
 * @param {Blob} file
 * @returns {Promise<{source: string, base64: boolean}>}
 */
async function read(file) {
  const base64 = isBitcode(String.fromCharCode(...new Uint8Array(await file.slice(0, 4).arrayBuffer())));
  const reader = new FileReader();
  // Unlike Blob.text, readAsText goes by a byte-order mark.
  reader[base64 ? "readAsDataURL" : "readAsText"](file);
  await new Promise((loaded, failed) => Object.assign(reader, { onload: loaded, onerror: () => failed(reader.error) }));
  const text = String(reader.result);
  return { source: base64 ? text.slice(text.indexOf(",") + 1) : text, base64 };
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function save(name, content) {
  Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(content) }).click();
}

/**
 * @param {import("./store.js").Store} store
 * @param {import("./socket.js").Socket} socket
 * @param {(problem: string) => void} complain
 */
export function enableFiles(store, socket, complain) {
  /** @param {File | undefined} file */
  async function open(file) {
    if (!file) return;
    try {
      if (file.size > largestFile) throw new Error(`it is larger than ${largestFile >> 20} MB`);
      const input = { ...store.state.input, ...(await read(file)) };
      Object.assign(socket.wishes, { arrived: "opened", fileName: file.name });
      store.open({ ...store.state, input, compare: {}, view: {} });
    } catch (error) {
      complain(`${file.name} cannot be opened: ${/** @type {Error} */ (error).message}.`);
    }
  }

  const picker = byId("file", HTMLInputElement);
  on("click", "[data-do=open]", () => picker.click());
  picker.addEventListener("change", () => open(picker.files?.[0]).then(() => (picker.value = "")));
  for (const type of ["dragover", "drop", "paste"]) {
    // In the capture phase, or the editor would insert the file at the cursor.
    addEventListener(type, (event) => {
      const data = event instanceof DragEvent ? event.dataTransfer : /** @type {ClipboardEvent} */ (event).clipboardData;
      if (!data?.types.includes("Files") || (type === "paste" && data.types.includes("text/html"))) return;
      event.preventDefault();
      event.stopPropagation();
      if (type !== "dragover") open(data.files[0]);
    }, true);
  }

  on("change", "[data-set=run]", ({ value }) => value && store.set(JSON.parse(value)));
  on("click", "[data-do=download]", ({ value }) => {
    socket.wishes.download = value;
    socket.send();
  });
}

/**
 * Follows the file that the server was started on, for as long as the editor has what that file had.
 * @param {import("./store.js").Store} store
 * @param {{source: string, base64?: boolean}} known
 * @returns {(saved: {source: string, base64?: boolean}) => void}
 */
export function followFile(store, known) {
  const offer = byId("file-changed");
  const load = () => {
    offer.hidden = true;
    store.set({ source: known.source, base64: known.base64 });
  };
  on("click", "#file-changed button", load);
  return (saved) => {
    if (saved.source === known.source) return;
    const untouched = store.state.input.source === known.source;
    known = saved;
    if (untouched) load();
    else offer.hidden = false;
  };
}
