// Keeps the parts of a graph that are out of sight from being laid out and painted.
// They stay in the document, so lighting, search and the minimap need not know.

import { boundsOf } from "./camera.js";
import { all } from "./dom.js";

/** About a tenth of a second's work, in nodes and edges. */
const perFrame = 400;
/** A graph of no more is unveiled whole once the page has been painted. */
const small = 600;
const paintingTime = 60;

/** @type {WeakMap<Element, {part: Element, bounds: import("./camera.js").Bounds}[]>} the parts of each graph that has been veiled */
const veiled = new WeakMap();

/** @param {ParentNode} root whose new graphs are to be veiled whole */
export function veilGraphs(root) {
  for (const graph of all(root, ".viewport > .graph").filter((graph) => !veiled.has(graph))) {
    const parts = all(graph, ":scope > g");
    for (const part of parts) {
      // Browsers lay out a group even if it has display: none, but nothing inside this.
      const veil = document.createElementNS(graph.namespaceURI, "metadata");
      part.replaceWith(veil);
      veil.append(part);
    }
    veiled.set(graph, parts.map((part) => ({ part, bounds: boundsOf(part) })));
  }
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
    const parts = all(this.#canvas, ".viewport > .graph").flatMap((graph) => veiled.get(graph) ?? []);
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
