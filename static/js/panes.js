// Puts the server's panes into the page, and restores what the browser had added to them.

import { all, byId, first, scrollTo } from "./dom.js";
import { colourListings } from "./listing.js";
import { morph } from "./morph.js";
import { filterFunctions, filterSteps } from "./navigation.js";
import { filterFeatures } from "./settings.js";

/** Their controls run ahead of the server, which sends nothing if it ends up where it was. */
const controlPanes = ["rail", "pickers", "features", "place", "comparison", "runs"];

export class Panes {
  /** @type {Record<string, string>} those that came for an outdated state, and wait for the latest */
  #waiting = {};
  /** @type {Record<string, string>} the last of each control pane */
  #last = {};
  /** @type {Set<string>} the control panes that the user has touched since */
  #touched = new Set();
  #canvas;
  #markMatches;

  /**
   * @param {import("./canvas.js").Canvas} canvas
   * @param {() => void} markMatches
   */
  constructor(canvas, markMatches) {
    this.#canvas = canvas;
    this.#markMatches = markMatches;
    for (const id of controlPanes) byId(id).addEventListener(id === "rail" ? "click" : "input", () => this.#touched.add(id));
  }

  /**
   * @param {Record<string, string> | undefined} panes
   * @param {boolean} latest whether they answer the present state
   */
  receive(panes, latest) {
    Object.assign(this.#waiting, panes);
    if (!latest) return;
    const due = this.#waiting;
    this.#waiting = {};
    for (const id of controlPanes) {
      const touched = this.#touched.delete(id);
      if (id in due) this.#last[id] = due[id];
      else if (touched && id in this.#last) due[id] = this.#last[id];
    }
    this.#show(due);
  }

  /** @param {Record<string, string>} panes */
  #show(panes) {
    const { canvas, ...others } = panes;
    for (const [id, html] of Object.entries(others)) morph(byId(id), html);
    // Last, because it measures the room that the others leave.
    if (canvas !== undefined) this.#canvas.update(() => morph(byId("canvas"), canvas));
    // As classes, since :has() this high up would restyle the page at every change of a graph.
    document.body.classList.toggle("is-log", Boolean(document.getElementById("is-log")));
    document.body.classList.toggle("is-stale", Boolean(first(byId("stage-head"), ".stale")));
    if ("features" in panes) filterFeatures();
    if ("place" in panes) filterFunctions();
    if ("steps" in panes) filterSteps();
    if ("canvas" in panes) this.#markMatches();
    if ("difference" in panes) colourListings();
    // Measuring forces a layout, which can wait for the frame that needs one anyway.
    if ("rail" in panes || "steps" in panes) requestAnimationFrame(() => all(document, ":is(#rail, #steps) [aria-selected=true]").forEach((row) => scrollTo(row)));
  }
}
