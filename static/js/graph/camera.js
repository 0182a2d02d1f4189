// Pan and zoom. Every viewport of a canvas shares one camera, which links those side by side.

import { first } from "../app/dom.js";

/** Below this, opcodes cannot be read, so a graph opens cropped rather than smaller. */
const readable = 0.88;
const [nearest, farthest, largestFit] = [3, 0.02, 1.3];
/** A pointer that moves less than this has clicked. */
const dragThreshold = 4;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{left: number, top: number, right: number, bottom: number}} Bounds
 */

/** @param {string | null | undefined} text */
const numbersIn = (text) => (text?.match(/-?\d+/g) ?? []).map(Number);

/**
 * Returns where a node or an edge is, in its graph's own units. It needs no layout.
 * @param {Element} part
 * @returns {Bounds}
 */
export function boundsOf(part) {
  const box = part.querySelector(".box");
  if (box) {
    const [left, top] = numbersIn(part.getAttribute("transform"));
    return { left, top, right: left + Number(box.getAttribute("width")), bottom: top + Number(box.getAttribute("height")) };
  }
  const points = numbersIn(part.firstElementChild?.getAttribute("d"));
  const [xs, ys] = [0, 1].map((axis) => points.filter((_, i) => i % 2 === axis));
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/**
 * @param {Element} node
 * @returns {Point}
 */
export function centreOf(node) {
  const { left, top, right, bottom } = boundsOf(node);
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether the user has moved it. Until then each new graph is framed afresh. */
  moved = false;
  /** Whether it is as Fit left it, and so should fit again when the graph or the room changes. */
  isFitted = false;
  #canvas;
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #dragged = 0;

  /**
   * @param {HTMLElement} canvas
   * @param {boolean} sharesWheel whether the wheel should scroll the page until the graph is clicked
   */
  constructor(canvas, sharesWheel) {
    this.#canvas = canvas;
    canvas.addEventListener("wheel", (event) => this.#wheel(event, sharesWheel), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      if (!viewportOf(event) || event.button > 1) return;
      this.#pointers.set(event.pointerId, event);
      this.#dragged = 0;
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, (event) => {
        this.#pointers.delete(event.pointerId);
        first(canvas, ".dragging")?.classList.remove("dragging");
      });
    }
    canvas.addEventListener("click", (event) => viewportOf(event) && this.#dragged > dragThreshold && event.stopPropagation(), true);
  }

  /**
   * @param {WheelEvent} event
   * @param {boolean} sharesWheel
   */
  #wheel(event, sharesWheel) {
    const viewport = viewportOf(event);
    if (!viewport || (sharesWheel && !event.ctrlKey && document.activeElement !== viewport)) return;
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    const lines = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    if (event.shiftKey || (event.deltaX !== 0 && !event.ctrlKey)) this.pan(-event.deltaX * lines, -event.deltaY * lines);
    else this.zoom(Math.exp(-Math.max(-120, Math.min(120, event.deltaY * lines * (event.ctrlKey ? 5 : 1))) / 600), { x: event.x - left, y: event.y - top });
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, event);
    this.#dragged += Math.hypot(event.x - last.x, event.y - last.y);
    if (this.#dragged <= dragThreshold) return;
    viewportOf(event)?.classList.add("dragging");
    if (other) this.zoom(Math.hypot(event.x - other.x, event.y - other.y) / Math.hypot(last.x - other.x, last.y - other.y));
    else this.pan(event.x - last.x, event.y - last.y);
  }

  /** Each viewport's graph. It does not search inside them, for they can be huge. */
  get graphs() {
    const viewports = [...(first(this.#canvas, ".pictures")?.children ?? [])];
    return viewports.map((viewport) => /** @type {HTMLElement} */ (viewport.lastElementChild));
  }

  /** The size of a viewport, and of the largest graph. */
  get sizes() {
    const viewport = this.graphs[0]?.parentElement;
    const largest = (/** @type {string} */ side) => Math.max(1, ...this.graphs.map((svg) => Number(svg.getAttribute(side))));
    return { room: { x: viewport?.clientWidth ?? 0, y: viewport?.clientHeight ?? 0 }, graph: { x: largest("width"), y: largest("height") } };
  }

  /** @returns {Bounds} the part of the graph in a viewport, with a margin for badges and arrows */
  get sight() {
    const [{ room }, { x, y, scale }, margin] = [this.sizes, this, 12];
    return { left: -x / scale - margin, top: -y / scale - margin, right: (room.x - x) / scale + margin, bottom: (room.y - y) / scale + margin };
  }

  apply() {
    for (const svg of this.graphs) {
      svg.style.transform = `translate(${Math.round(this.x)}px, ${Math.round(this.y)}px) scale(${this.scale})`;
    }
    this.#canvas.dispatchEvent(new Event("camera"));
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    [this.moved, this.isFitted] = [true, false];
    this.apply();
  }

  /**
   * @param {number} factor
   * @param {Point} [about] in the viewport; its middle by default
   */
  zoom(factor, about = { x: this.sizes.room.x / 2, y: this.sizes.room.y / 2 }) {
    const ratio = Math.min(nearest, Math.max(Math.min(farthest, this.#wholeScale), this.scale * factor)) / this.scale;
    this.scale *= ratio;
    this.pan((about.x - this.x) * (1 - ratio), (about.y - this.y) * (1 - ratio));
  }

  /** The scale at which the whole graph is in sight. */
  get #wholeScale() {
    const { room, graph } = this.sizes;
    return Math.min(largestFit, Math.max(room.x, 1) / graph.x, Math.max(room.y, 1) / graph.y);
  }

  /** Shows the whole graph, however small that makes it. */
  fit() {
    this.frame(undefined, 0);
    this.moved = this.isFitted = true;
  }

  /** @param {Point} point of the graph, to zoom in on unless it can be read already */
  approach(point) {
    if (this.scale >= readable) return;
    [this.scale, this.moved, this.isFitted] = [1, true, false];
    this.centre(point);
  }

  /**
   * Shows as much as can be read, around a point of the graph.
   * @param {Point} [around]
   * @param {number} [smallest]
   */
  frame(around, smallest = readable) {
    this.scale = Math.max(smallest, this.#wholeScale);
    this.moved = this.isFitted = false;
    this.centre(around);
  }

  /**
   * Brings a point of the graph as near the middle as leaves no room unused.
   * @param {Point} [point] the graph's middle by default
   */
  centre(point) {
    const { room, graph } = this.sizes;
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const spare = room[axis] - graph[axis] * this.scale;
      const centred = point ? room[axis] / 2 - point[axis] * this.scale : spare / 2;
      this[axis] = spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, centred));
    }
    this.apply();
  }

  /**
   * Returns the middle of the largest group of boxes that can be read together.
   * @param {Bounds[]} boxes at least one
   */
  middleOfMost(boxes) {
    const { room } = this.sizes;
    const groups = boxes.flatMap(({ top }) => {
      const band = boxes.filter((box) => box.top >= top && box.bottom <= top + room.y / readable);
      return band.map(({ left }) => band.filter((box) => box.left >= left && box.right <= left + room.x / readable));
    });
    const most = groups.reduce((best, group) => (group.length > best.length ? group : best), [boxes[0]]);
    const middle = (/** @type {number[]} */ ends) => (Math.min(...ends) + Math.max(...ends)) / 2;
    return { x: middle(most.flatMap((box) => [box.left, box.right])), y: middle(most.flatMap((box) => [box.top, box.bottom])) };
  }

  /**
   * Returns where a point of the graph is in the viewport.
   * @param {Point} point
   */
  project(point) {
    return { x: this.x + point.x * this.scale, y: this.y + point.y * this.scale };
  }

  /** @param {Point} point of the graph */
  sees(point) {
    const [{ x, y }, { room }] = [this.project(point), this.sizes];
    const margin = Math.min(30, room.y / 4);
    return x > margin && y > margin && x < room.x - margin && y < room.y - margin;
  }

  /**
   * Pans no more than it takes to show all of a node that is partly in sight.
   * @param {Element} node
   */
  uncover(node) {
    const [{ left, top, right, bottom }, { room }, margin] = [boundsOf(node), this.sizes, 16];
    const [start, end] = [this.project({ x: left, y: top }), this.project({ x: right, y: bottom })];
    for (const axis of /** @type {const} */ (["x", "y"])) this[axis] += Math.max(margin - start[axis], 0) + Math.min(room[axis] - margin - end[axis], 0);
    this.apply();
  }

  /**
   * Puts a point of the graph at a place in the viewport.
   * @param {Point} point
   * @param {Point} [place] its middle by default
   */
  put(point, place = { x: this.sizes.room.x / 2, y: this.sizes.room.y / 2 }) {
    this.x = place.x - point.x * this.scale;
    this.y = place.y - point.y * this.scale;
    this.apply();
  }
}

/** @param {Event} event */
const viewportOf = (event) => (event.target instanceof Element ? event.target.closest(".viewport") : null);
