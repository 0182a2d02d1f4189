// What happens when another input takes the place of the last: its own settings apply, with a way back.

import { byId, first, on } from "./dom.js";

/** @typedef {import("./store.js").Settings} Settings */

/**
 * Spells the settings that differ from others.
 * @param {Settings} settings
 * @param {Settings} others
 */
function difference(settings, others) {
  const spell = (/** @type {Settings} */ { triple, cpu, features, opt, selector, more, clang }) => [triple, cpu, ...features, opt && `-O${opt}`, selector, more, clang].filter(Boolean);
  return spell(settings).filter((part) => !spell(others).includes(part)).join(" ");
}

/**
 * @param {import("./store.js").Store} store
 * @returns {(settings: Settings, language?: string) => void} takes the settings that the server found for another input, which may be source code
 */
export function enableAdoption(store) {
  const notice = byId("adopted");
  /** @type {Settings | undefined} while the notice is shown */
  let earlier;
  let adopted = store.state.input;

  function close() {
    [earlier, notice.hidden] = [undefined, true];
  }
  on("click", "#adopted button", ({ value }) => {
    if (value === "undo" && earlier) store.set(earlier);
    close();
  });
  store.subscribe((cause) => {
    const { input } = store.state;
    if (cause === "open") byId("function-filter", HTMLInputElement).value = "";
    if (cause === "open" || (cause !== "tidy" && (difference(input, adopted) || difference(adopted, input)))) close();
  });

  return (settings, language) => {
    byId("function-filter", HTMLInputElement).value = "";
    const { triple, cpu, features, opt, selector, more, clang = "" } = store.state.input;
    const before = { llvm: settings.llvm, triple, cpu, features, opt, selector, more, clang };
    const [taken, dropped] = [difference(settings, before), difference(before, settings)];
    if (!taken && !dropped) return;
    store.tidy(settings);
    if (!taken && dropped === "-O2") return close(); // That is llc's default.
    [earlier, adopted, notice.hidden] = [before, store.state.input, false];
    const using = language ? `${language} is compiled with` : "Using this input's own";
    first(notice, "span")?.replaceChildren(taken ? `${using} ${taken}.` : "The last input's settings were dropped.");
    first(notice, "[value=undo]")?.replaceChildren(dropped ? `Go back to ${dropped}` : "Undo");
  };
}
