// Replies that the server sent ahead, for states that the user may well ask for next.

import { withoutSources } from "./socket.js";

/**
 * @typedef {import("./store.js").State} State
 * @typedef {{contents: import("./panes.js").Contents, result: import("./socket.js").Result}} Guess
 */

/**
 * Spells equal states alike, whatever the order of their fields and whichever empty ones they leave out.
 * @param {unknown} value
 * @returns {string}
 */
function spell(value) {
  if (typeof value !== "object" || !value) return value ? JSON.stringify(value) : "";
  const fields = Object.entries(value).map(([name, field]) => [name, spell(field)]).filter(([, text]) => text);
  return fields.length ? `{${fields.sort().join(" ")}}` : "";
}

export class Guesses {
  /** @type {Map<string, Guess>} */
  #byState = new Map();
  /** @type {State | undefined} what they were made from */
  #origin;

  /**
   * @param {State} origin
   * @param {State} state without sources
   * @param {Guess} guess
   */
  add(origin, state, guess) {
    this.#origin = origin;
    this.#byState.set(spell(state), guess);
  }

  /**
   * Returns the guess for a new state, if there is one. The others are outdated by it.
   * @param {State} state
   */
  take(state) {
    const guess = state.input.source === this.#origin?.input.source ? this.#byState.get(spell(withoutSources(state))) : undefined;
    this.#byState.clear();
    return guess;
  }
}
