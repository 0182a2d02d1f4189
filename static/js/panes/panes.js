// Puts the server's panes into the page, and restores what the browser had added to them.

import { byId } from "../app/dom.js";
import { forgetPrepared, morph } from "./morph.js";
import { buildInSlices, isHuge } from "./slices.js";

/**
 * @typedef {Record<string, string[]>} Contents the HTML of each pane, in parts
 * @typedef {Record<string, (string | null)[]>} Patch the panes that changed, with null for a part that did not
 *
 * @typedef {object} Pane what a pane needs besides being patched
 * @property {boolean} [hasControls] which run ahead of the server, and so may differ from what it last sent
 * @property {(parts: string[], patch: () => void) => void} [patchLast] has it patched after all others
 * @property {(changed: Set<string>) => void} [patched] restores what the browser adds, given the ids of all that changed
 * @property {boolean} [isEmptied] by the browser, so that the same HTML must be shown again
 */

export class Panes {
  /** @type {Contents} as the server last sent them, perhaps for an outdated state */
  #received = {};
  /** @type {Contents} */
  #shown = {};
  #building = new AbortController();
  /** @type {Map<string, Promise<void>>} by their HTML, the huge panes that are built or under way */
  #builds = new Map();
  #turn = 0;
  /** @type {Map<string, Pane>} by the id of their element */
  #registered = new Map();

  /**
   * @param {string} id
   * @param {Pane} pane
   */
  register(id, pane) {
    this.#registered.set(id, pane);
    if (pane.hasControls) byId(id).addEventListener("input", ({ target }) => this.distrust(id, [target]));
  }

  /**
   * Has the parts that hold these controls patched again, even if they come back the same.
   * @param {string} id
   * @param {(EventTarget | null)[]} controls
   */
  distrust(id, controls) {
    const parts = [...(this.#shown[id] ?? [])];
    for (const control of controls) {
      const part = control instanceof Element && control.closest(`#${id} > *`);
      if (part && parts.length) parts[parts.length > 1 ? [...byId(id).children].indexOf(part) : 0] = "";
    }
    this.#shown[id] = parts;
  }

  /** @param {Patch} patch */
  receive(patch) {
    const changed = Object.entries(patch).map(([id, parts]) => [id, parts.map((part, i) => part ?? this.#received[id][i])]);
    this.#received = { ...this.#received, ...Object.fromEntries(changed) };
  }

  /** Stops what is left to do for contents that the user has moved on from. */
  abandon() {
    this.#building.abort();
    this.#building = new AbortController();
    this.#builds.clear();
    this.#turn++;
  }

  /**
   * All is shown by the time this returns, unless a pane is huge.
   * @returns {Promise<boolean>} whether what was received came to be shown
   */
  async show() {
    const [turn, contents] = [++this.#turn, this.#received];
    for (const [id, [html, ...more]] of Object.entries(contents)) {
      if (more.length || !isHuge(html) || html === this.#shown[id]?.[0]) continue;
      // Findings stream in meanwhile, and must not have it start again.
      if (!this.#builds.has(html)) this.#builds.set(html, buildInSlices(html, this.#building.signal));
      await this.#builds.get(html);
      if (turn !== this.#turn) return false;
    }
    this.#update(contents);
    return true;
  }

  /** @param {Contents} contents */
  #update(contents) {
    const shown = this.#shown;
    const isDue = (/** @type {string} */ id) => contents[id] !== shown[id] && (this.#registered.get(id)?.isEmptied || !sameParts(contents[id], shown[id]));
    const due = new Set(Object.keys(contents).filter(isDue));
    const patch = (/** @type {string} */ id) => morph(byId(id), contents[id], shown[id] ?? []);
    this.#shown = { ...shown, ...contents };
    for (const id of due) if (!this.#registered.get(id)?.patchLast) patch(id);
    for (const id of due) this.#registered.get(id)?.patchLast?.(contents[id], () => patch(id));
    forgetPrepared();
    this.#builds.clear();
    for (const id of due) this.#registered.get(id)?.patched?.(due);
  }
}

/**
 * @param {string[]} a
 * @param {string[] | undefined} b
 */
const sameParts = (a, b) => a.length === b?.length && a.every((part, i) => part === b[i]);
