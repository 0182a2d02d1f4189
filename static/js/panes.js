// Puts the server's panes into the page, and restores what the browser had added to them.

import { all, byId, first, scrollTo } from "./dom.js";
import { colourListings } from "./listing.js";
import { forgetPrepared, morph, prepare } from "./morph.js";
import { completeBlocks, filterFunctions, filterSteps } from "./navigation.js";
import { buildInSlices, isHuge } from "./slices.js";
import { filterFeatures } from "./settings.js";
import { veilGraphs } from "./veil.js";

/**
 * @typedef {Record<string, string[]>} Contents the HTML of each pane, in parts
 * @typedef {Record<string, (string | null)[]>} Patch the panes that changed, with null for a part that did not
 */

/** Their controls run ahead of the server, which sends nothing if it ends up where it was. */
const controlPanes = ["pickers", "features", "place", "comparison", "runs"];

/** These stand around the stage and its diff, and take no room from the picture. */
const surroundings = ["rail", "place", "features", "changes", "runs", "save", "figures", "function-table", "status", "remarks"];

export class Panes {
  /** @type {Contents} as the server last sent them, perhaps for an outdated state */
  #received = {};
  /** @type {Contents} */
  #shown = {};
  #building = new AbortController();
  /** @type {Map<string, Promise<void>>} by their HTML, the huge panes that are built or under way */
  #builds = new Map();
  #turn = 0;
  #canvas;
  #markMatches;

  /**
   * @param {import("./canvas.js").Canvas} canvas
   * @param {() => void} markMatches
   */
  constructor(canvas, markMatches) {
    this.#canvas = canvas;
    this.#markMatches = markMatches;
    for (const id of controlPanes) byId(id).addEventListener("input", ({ target }) => this.#distrust(id, [target]));
    byId("rail").addEventListener("click", ({ target }) => this.#distrust("rail", [target, first(byId("rail"), "[aria-selected=true]")]));
  }

  /**
   * Has the parts that hold these controls patched again, even if they come back the same.
   * @param {string} id
   * @param {(EventTarget | null)[]} controls
   */
  #distrust(id, controls) {
    const parts = [...(this.#shown[id] ?? [])];
    for (const control of controls) {
      const part = control instanceof Element && control.closest(`#${id} > *`);
      if (part && parts.length) parts[parts.length > 1 ? [...byId(id).children].indexOf(part) : 0] = "";
    }
    this.#shown[id] = parts;
  }

  /**
   * @param {Patch} patch
   * @returns {Contents}
   */
  #patched(patch) {
    const changed = Object.entries(patch).map(([id, parts]) => [id, parts.map((part, i) => part ?? this.#received[id][i])]);
    return { ...this.#received, ...Object.fromEntries(changed) };
  }

  /** @param {Patch} patch */
  receive(patch) {
    this.#received = this.#patched(patch);
  }

  /**
   * Returns every pane as it would be after a patch, and gets ready to show them.
   * @param {Patch} patch
   */
  foresee(patch) {
    const contents = this.#patched(patch);
    for (const id of Object.keys(patch)) prepare(contents[id], this.#shown[id] ?? []).forEach(veilGraphs);
    return contents;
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
   * @param {Contents} contents
   * @returns {Promise<boolean>} whether they came to be shown
   */
  async show(contents = this.#received) {
    const turn = ++this.#turn;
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

  /**
   * Shows the stage and its diff in this frame, and their surroundings in the next.
   * @param {Contents} contents of which none is huge
   */
  showStageFirst(contents) {
    const turn = ++this.#turn;
    this.#update(Object.fromEntries(Object.entries(contents).filter(([id]) => !surroundings.includes(id))));
    byId("rail").ariaBusy = "true";
    requestAnimationFrame(() => requestAnimationFrame(() => turn === this.#turn && this.#update(contents)));
  }

  /** @param {Contents} contents */
  #update(contents) {
    byId("rail").ariaBusy = null;
    const shown = this.#shown;
    // A guess that came true is the same text again. The Share dialog empties itself as it closes.
    const isDue = (/** @type {string} */ id) => contents[id] !== shown[id] && (id === "share-forms" || !sameParts(contents[id], shown[id]));
    const due = new Set(Object.keys(contents).filter(isDue));
    const update = (/** @type {string} */ id) => morph(byId(id), contents[id], shown[id] ?? []);
    this.#shown = { ...shown, ...contents };
    for (const id of due) if (id !== "canvas") update(id);
    // Last, because it measures the room that the others leave.
    if (due.has("canvas")) {
      prepare(contents.canvas, []).forEach(veilGraphs); // which is quicker outside the document
      this.#canvas.update(() => update("canvas"));
    }
    forgetPrepared();
    this.#builds.clear();
    // As classes, since :has() this high up would restyle the page at every change of a graph.
    document.body.classList.toggle("is-log", Boolean(document.getElementById("is-log")));
    document.body.classList.toggle("is-stale", Boolean(first(byId("stage-head"), ".stale")));
    if (due.has("features")) filterFeatures();
    if (due.has("place")) filterFunctions();
    if (due.has("place")) completeBlocks(first(document, "#block:focus"));
    if (due.has("steps")) filterSteps();
    if (due.has("canvas")) this.#markMatches();
    if (due.has("difference") && !due.has("canvas")) colourListings();
    // Measuring forces a layout, which can wait for the frame that needs one anyway.
    if (due.has("rail") || due.has("steps")) requestAnimationFrame(() => all(document, ":is(#rail, #steps) [aria-selected=true]").forEach((row) => scrollTo(row)));
  }
}

/**
 * @param {string[]} a
 * @param {string[] | undefined} b
 */
const sameParts = (a, b) => a.length === b?.length && a.every((part, i) => part === b[i]);
