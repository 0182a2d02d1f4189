// Keeps the whole state in the address bar, as base64url of deflated JSON.

/** @typedef {import("./store.js").State} State */

const prefix = "#s=";
/** Browsers refuse addresses of about 2 MB. */
const longestFragment = 1_000_000;
const largestToPack = 8 * longestFragment;
/** Copying more than this into the history would stall the page. Only a log can be so long. */
const largestToStore = 16 << 20;
const draftKey = "isel-explorer draft";
/** Safari allows 100 changes of address in 30 seconds. */
const settle = 350;

/** @param {State} state */
async function encode(state) {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return prefix + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} fragment
 * @param {State} blank what this release's states look like
 * @returns {Promise<State>}
 */
async function decode(fragment, blank) {
  /** @type {State} */
  let state;
  try {
    const bytes = Uint8Array.from(atob(fragment.slice(prefix.length).replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
    state = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"))).json();
  } catch (cause) {
    throw new Error("This address is damaged or was cut short, so it cannot be opened. Ask for the whole of it, or for a permalink.", { cause });
  }
  if (state?.version > blank.version) throw new Error("This address was made by a newer ISel Explorer. Upgrade this one to open it.");
  if (typeof state?.input?.source !== "string") throw new Error("This address holds no input.");
  return { version: blank.version, input: { ...state.input, features: state.input.features ?? [] }, compare: state.compare ?? {}, view: state.view ?? {} };
}

/**
 * Returns the state that this tab was opened or reloaded with.
 * @param {State} start what the server offers
 * @returns {Promise<State>}
 */
export async function restore(start) {
  const draft = JSON.parse(sessionStorage.getItem(draftKey) ?? "null");
  sessionStorage.removeItem(draftKey);
  if (draft?.address === location.href) return draft.state;
  return location.hash.startsWith(prefix) ? decode(location.hash, start) : start;
}

/**
 * Follows the store with the address, and the back and forward buttons with the store.
 * @param {import("./store.js").Store} store
 * @param {State} start what an address with no state opens
 * @param {() => string} path where the state belongs: at its link while it shows that, else at the root
 * @param {(problem: string) => void} complain
 */
export function follow(store, start, path, complain) {
  let [timer, newEntry, travelling, typing] = [0, false, false, false];
  /** @type {State | undefined} the state that the address holds */
  let saved = location.hash.startsWith(prefix) ? undefined : start;

  /** @type {State | undefined} the last state that was too large even for the history */
  let unstored;

  /** @returns {State | null} */
  function stateOfEntry() {
    if (!history.state?.isUnstored) return history.state;
    if (!unstored) throw new Error(`A log of over ${largestToStore >> 20} MB is not kept across a reload. Open it again.`);
    return unstored;
  }

  async function save() {
    const { state } = store;
    const huge = state.input.source.length > largestToPack;
    // Copying a huge text into the history at every click would stall the page.
    if (huge && saved?.input === state.input) {
      saved = state;
      return;
    }
    const fragment = huge ? "" : await encode(state);
    if (state !== store.state) return;
    const fits = !huge && fragment.length <= longestFragment;
    // The history entry holds what is too long for the address.
    unstored = state.input.source.length > largestToStore ? state : unstored;
    const entry = state === unstored ? { isUnstored: true } : state;
    history[newEntry ? "pushState" : "replaceState"](fits ? null : entry, "", path() + (fits ? fragment : ""));
    [saved, newEntry] = [state, false];
  }

  store.subscribe((cause) => {
    if (travelling) return;
    if (cause === "tidy" && location.pathname.includes("/l/") && !location.hash) return;
    newEntry ||= cause !== "tidy" && !(typing && cause === "typing");
    typing = cause === "typing" || (typing && cause === "tidy");
    clearTimeout(timer);
    timer = setTimeout(save, settle);
  });
  // A link's own address says it all, and one that failed to open is left for the user to see.
  if (saved && !location.pathname.includes("/l/") && !location.hash) timer = setTimeout(save, settle);

  async function travel() {
    clearTimeout(timer);
    try {
      const state = stateOfEntry() ?? (location.hash.startsWith(prefix) ? await decode(location.hash, start) : start);
      travelling = true;
      store.open(state);
      saved = store.state;
    } catch (error) {
      complain(/** @type {Error} */ (error).message);
    } finally {
      travelling = newEntry = typing = false;
    }
  }
  addEventListener("popstate", travel);
  if (history.state) travel();

  // The address trails the last keystrokes, so those wait in the tab's storage.
  /** @returns {boolean} whether nothing can be lost */
  function keepDraft() {
    if (store.state.input.source.length > largestToStore) return false;
    try {
      if (saved !== store.state) sessionStorage.setItem(draftKey, JSON.stringify({ address: location.href, state: store.state }));
      return true;
    } catch {
      return false;
    }
  }
  addEventListener("beforeunload", (event) => keepDraft() || event.preventDefault());
  addEventListener("pagehide", keepDraft);
}
