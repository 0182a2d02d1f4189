// Keeps the state in the tab's history, and what may be shared of it in the address bar, as base64url of deflated JSON.

/** @typedef {import("./store.js").State} State */

const prefix = "#s=";
/** Browsers refuse addresses of about 2 MB. */
const longestFragment = 1_000_000;
const largestToPack = 8 * longestFragment;
/** Copying more than this into the history would stall the page. Only a log can be so long. */
const largestToStore = 16 << 20;
const unstoredProblem = `A log of over ${largestToStore >> 20} MB is not kept across a reload. Open it again.`;
const draftKey = "isel-explorer draft";
/** Safari allows 100 changes of the history in 10 seconds. */
const settle = 350;

/**
 * Leaves out all that the author neither sees nor chose as the base. State.ForSharing does the same on the server.
 * @param {State} state
 * @param {string[]} gone
 * @returns {State}
 */
function forSharing({ version, input, compare, view }, gone) {
  const { against, base, other } = compare;
  const travels = against === "pinned" || against === "text" || (!against && base?.source === input.source);
  /** @type {<T extends object>(part: T) => T} */
  const present = (part) => ({ ...part, ...Object.fromEntries(Object.entries(part).flatMap(([key, value]) => (gone.includes(value) ? [[key, undefined]] : []))) });
  const shown = { ...compare, aside: undefined, base: travels ? base : undefined, other: against === "settings" ? other : undefined };
  return { version, input, compare: present(shown), view: present(view) };
}

/**
 * Returns as much of a state as the history can hold.
 * @param {State} state
 */
function storable(state) {
  const { base, aside = {} } = state.compare;
  const size = [state.input, base, ...Object.values(aside)].reduce((sum, input) => sum + (input?.source.length ?? 0), 0);
  if (size <= largestToStore) return state;
  return state.input.source.length <= largestToStore ? forSharing(state, []) : undefined;
}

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
  return history.state?.state ?? (location.hash.startsWith(prefix) ? decode(location.hash, start) : start);
}

/**
 * Follows the store with the address, and the back and forward buttons with the store.
 * @param {import("./store.js").Store} store
 * @param {State} start what an address with no state opens
 * @param {() => string} path where the state belongs: at its link while it shows that, else at the root
 * @param {(problem: string) => void} complain
 */
export function follow(store, start, path, complain) {
  let [timer, travelling] = [0, false];
  /** @type {import("./store.js").Cause | undefined} of the change that made the present entry */
  let madeBy;
  /** @type {State | undefined} the state that the present entry holds */
  let saved = location.hash.startsWith(prefix) ? undefined : start;
  /** The state as it was before the change that is being told. */
  let previous = store.state;
  /** Names the present entry. Back and forward tell of the entry that they left too late to write to it. */
  let id = history.state?.id ?? Math.random();
  /** @type {Map<number, State>} the states that their entries do not hold */
  const unsaved = new Map();
  const isBareLink = () => location.pathname.includes("/l/") && !location.hash;

  /**
   * @param {State} state
   * @param {string} [address]
   */
  function write(state, address) {
    const held = storable(state);
    history.replaceState({ id, state: held, isUnstored: !held }, "", address);
    if (held) unsaved.delete(id);
    saved = state;
  }

  async function save() {
    const { state } = store;
    const huge = state.input.source.length > largestToPack;
    const fragment = huge ? "" : await encode(forSharing(state, store.gone));
    if (state !== store.state) return;
    write(state, path() + (fragment.length <= longestFragment ? fragment : ""));
    timer = 0;
  }

  function saveSoon() {
    unsaved.set(id, store.state);
    clearTimeout(timer);
    timer = setTimeout(save, settle);
  }

  store.subscribe((cause) => {
    const before = previous;
    previous = store.state;
    if (travelling || (cause === "tidy" && isBareLink() && !unsaved.has(id))) return;
    // Copying a huge text into the history at every click would stall the page.
    if (store.state.input.source.length > largestToPack && saved?.input === store.state.input) {
      if (unsaved.has(id)) unsaved.set(id, store.state);
      saved = store.state;
      return;
    }
    const continues = cause === "tidy" || (cause === madeBy && (cause === "typing" || (cause === "view" && timer !== 0)));
    if (!continues) {
      // The entry is made at once, so that Back undoes this change and no other.
      if (unsaved.has(id)) write(before);
      // Only the latest state that is too large for the history stays in memory.
      for (const [old, state] of unsaved) if (!storable(state) && !storable(store.state)) unsaved.delete(old);
      [id, madeBy] = [Math.random(), cause];
      history.pushState({ id }, "");
    }
    saveSoon();
  });
  // A link's own address says it all, and one that failed to open is left for the user to see.
  if (store.state !== start || (!isBareLink() && !location.hash)) saveSoon();

  async function travel() {
    clearTimeout(timer);
    [timer, madeBy, id] = [0, undefined, history.state?.id ?? Math.random()];
    try {
      const known = unsaved.get(id) ?? history.state?.state;
      if (!known && history.state?.isUnstored) throw new Error(unstoredProblem);
      const state = known ?? (location.hash.startsWith(prefix) ? await decode(location.hash, start) : start);
      travelling = true;
      store.open(state);
      if (known) saveSoon(); // The entry may have been left before its address was written.
      else saved = store.state;
    } catch (error) {
      complain(/** @type {Error} */ (error).message);
    } finally {
      travelling = false;
    }
  }
  addEventListener("popstate", travel);
  if (history.state?.isUnstored) complain(unstoredProblem);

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
