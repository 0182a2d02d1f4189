// Keeps the parts of a graph that are out of sight from being laid out and painted.
// They stay in the document, so lighting, search and the minimap need not know.

import { boundsOf } from "./camera.js";
import { all } from "../app/dom.js";

/** About a tenth of a second's work, in nodes and edges. */
const perFrame = 400;
/** A graph of no more is unveiled whole once the page has been painted. */
const small = 600;
const paintingTime = 60;

/** @type {WeakMap<Element, {part: Element, bounds: import("./camera.js").Bounds}[]>} the parts of each graph that has been veiled */
const veiled = new WeakMap();

/**
 * Moves nodes and edges to the end of a graph, under veils.
 * @param {Element} graph
 * @param {Element[]} parts
 */
export function addVeiled(graph, parts) {
  const known = veiled.get(graph) ?? [];
  veiled.set(graph, known);
  for (const part of parts) {
    // Browsers lay out a group even if it has display: none, but nothing inside this.
    graph.appendChild(document.createElementNS(graph.namespaceURI, "metadata")).append(part);
    known.push({ part, bounds: boundsOf(part) });
  }
}

/** @param {ParentNode} root whose new graphs are to be veiled whole */
export function veilGraphs(root) {
  for (const graph of all(root, ".viewport > .graph")) if (!veiled.has(graph)) addVeiled(graph, [...graph.children]);
}

export class Veil {
  /** @type {{part: Element, bounds: import("./camera.js").Bounds}[]} */
  #veiled = [];
  #frame = 0;
  #timer = 0;
  #canvas;
  #camera;

  /**
   * @param {HTMLElement} canvas
   * @param {import("./camera.js").Camera} camera
   */
  constructor(canvas, camera) {
    this.#canvas = canvas;
    this.#camera = camera;
    canvas.addEventListener("camera", () => this.#liftSoon());
  }

  /** Veils all of each new graph. Call it before anything forces a layout. */
  drop() {
    veilGraphs(this.#canvas);
    const parts = this.#camera.graphs.flatMap((graph) => veiled.get(graph) ?? []);
    this.#veiled = parts.filter(({ part }) => part.parentElement?.localName === "metadata");
    clearTimeout(this.#timer);
    if (this.#veiled.length <= small) this.#timer = setTimeout(() => this.#lift(this.#veiled), paintingTime);
  }

  /** Unveils what the camera sees, nodes first, over as many frames as that takes. */
  liftInSight() {
    cancelAnimationFrame(this.#frame);
    if (!this.#veiled.length) return;
    const sight = this.#camera.sight;
    const due = this.#veiled.filter(({ bounds }) => bounds.left < sight.right && bounds.right > sight.left && bounds.top < sight.bottom && bounds.bottom > sight.top);
    this.#lift(due.slice(-perFrame));
    if (due.length > perFrame) this.#liftSoon();
  }

  #liftSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.liftInSight());
  }

  /** @param {{part: Element}[]} due */
  #lift(due) {
    for (const { part } of due) part.parentElement?.replaceWith(part);
    const lifted = new Set(due);
    this.#veiled = this.#veiled.filter((entry) => !lifted.has(entry));
  }
}
