// The stage in view, as a graph or a listing: what is selected in it, and how it follows an update.

import { Camera, boundsOf, centreOf } from "./camera.js";
import { all, classify, first, on, scrollTo } from "../app/dom.js";
import { lightKin, nothing } from "./kin.js";
import { colourListings, lightValue } from "../panes/listing.js";
import { Veil } from "./veil.js";

/** @typedef {import("./camera.js").Point} Point */

/** Finding where most changes are takes the cube of their number. */
const mostWeighed = 40;

export class Canvas {
  #element;
  #veil;
  #selected = "";
  #lit = nothing;
  /** @type {HTMLElement[]} */
  #kin = [];
  /** Whether the next content is of another compile, and so not a step on from this one. */
  recompiled = false;
  /** What the camera last looked at. */
  #last = { subject: "", stage: "", focus: "" };

  /**
   * @param {HTMLElement} element
   * @param {(id: string) => void} choose called when the user selects something, or nothing
   * @param {boolean} [embedded]
   */
  constructor(element, choose, embedded = false) {
    this.#element = element;
    this.camera = new Camera(element, embedded);
    this.#veil = new Veil(element, this.camera);
    on("click", ".viewport, #viewer .listing", (_, { target }) => {
      if (!(target instanceof Element) || target.closest("button, summary, [data-view], .more, .before") || getSelection()?.isCollapsed === false) return;
      const value = target.closest(".tok-value")?.textContent ?? target.closest("[data-language=dag] .chunk > div")?.querySelector(".tok-value")?.textContent;
      const line = target.closest("[data-n]")?.getAttribute("data-n");
            // Registers such as RISC-V's t0 and AMDGPU's m0 are spelled as nodes and instructions are.
      if (value && /^[tim]\d+$/.test(value) && target.closest("[data-language=asm]")) return choose(`$${value}`);
      choose(value ?? target.getAttribute("data-leaf") ?? target.closest(".node")?.getAttribute("data-node") ?? (line ? `#${line}` : ""));
    });
    on("keydown", "#viewer .listing", (listing, event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!by || embedded) return;
      event.preventDefault();
      // Only instructions can be followed, and those are indented.
      const lines = all(listing, ".chunk > div:not(.before, .aside)").filter((line) => /^(\d+B)?\s+(?!liveins|successors)[^\s.;#/]/.test(line.textContent ?? ""));
      const next = lines[lines.findIndex((line) => line.matches(".own, .selected")) + by];
      if (next) choose(listing.dataset.language === "dag" ? (/t\d+/.exec(next.textContent ?? "")?.[0] ?? "") : `#${next.dataset.n}`);
    });
    on("keydown", ".viewport", (viewport, event) => {
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      if (!step) return;
      event.preventDefault();
      if (event.shiftKey) this.camera.pan(-80 * step[0], -80 * step[1]);
      else choose(this.#neighbour(viewport, step[0], step[1]) ?? this.#selected);
    });
    new ResizeObserver(() => {
      // A click opens the inspector, which must not take the node from under the pointer.
      const chosen = this.#node(this.#selected);
      if (this.camera.isFitted) this.camera.fit();
      else if (chosen) this.reveal(chosen);
      else if (!this.camera.moved) this.#frame();
    }).observe(element);
  }

  /**
   * Returns the box that shows a node, or the first that a leaf is folded into.
   * @param {string} id
   */
  #node(id) {
    const name = CSS.escape(id);
    return (id && all(this.#element, `[data-node="${name}"], [data-leaf="${name}"]`).at(-1)?.closest(".node")) || undefined;
  }

  /** @param {string} id of a node or a leaf */
  draws(id) {
    return Boolean(this.#node(id));
  }

  /**
   * Makes a change to the content, and keeps the user's place through it.
   * @param {() => void} change
   */
  update(change) {
    const { camera } = this;
    const before = new Map(all(this.#element, ".node").map((node) => [node.dataset.node ?? "", camera.project(centreOf(node))]));
    const hadFocus = this.#element.contains(document.activeElement);
    change();
    // A class, since :has() would have the browser search each graph that comes or goes.
    first(document, "#viewer")?.classList.toggle("pictured", camera.graphs.length > 0);
    this.#veil.drop();
    colourListings();
    this.#keepPlace(before);
    this.#veil.liftInSight();
    if (hadFocus && !this.#element.contains(document.activeElement)) first(this.#element, "[tabindex]")?.focus({ preventScroll: true });
  }

  /** @param {Map<string, Point>} before where the nodes were on screen */
  #keepPlace(before) {
    const { camera } = this;
    const content = first(this.#element, "[data-subject]");
    const now = { subject: content?.dataset.subject ?? "", stage: content?.dataset.stageName ?? "", focus: content?.dataset.focus ?? "" };
    const last = this.#last;
    this.#last = now;
    this.#kin = lightKin(this.#element, this.#lit);
    const definition = this.#light() ?? this.#kin[0];
    if (!first(this.#element, ".viewport")) {
      if (now.subject !== last.subject) content?.scrollTo(0, 0);
      if (content && "stepping" in content.dataset) scrollTo(first(content, ".added, .removed"), "center");
      else if (now.stage !== last.stage) scrollTo(definition, "center");
      return;
    }
    const focus = this.#node(now.focus);
    classify(this.#element, "focus", focus ? [focus] : []);
    if (camera.isFitted && camera.moved && now.subject === last.subject) {
      camera.fit();
      return;
    }
    const stepped = !this.recompiled && now.stage === last.stage && now.focus !== last.focus;
    const holds = camera.moved || stepped || (before.has(this.#selected) && this.#node(this.#selected));
    if (now.subject !== last.subject || !holds) {
      this.#frame();
      return;
    }
    if (stepped || now.stage !== last.stage || !this.recompiled) this.#anchor(before, [now.focus, this.#selected, last.focus]);
    camera.apply();
    const chosen = this.#node(this.#selected);
    if (stepped && focus) this.reveal(focus);
    else if (!chosen && now.stage !== last.stage && this.#kin.length) this.#revealKin();
    else if (chosen && !before.has(this.#selected)) this.reveal(chosen);
    else if (camera.scale > 0.5 && !all(this.#element, ".node").some((node) => camera.sees(centreOf(node)))) camera.centre(this.#interest());
  }

  /**
   * Keeps one node where it was on screen: a preferred one, or else that nearest the middle.
   * @param {Map<string, Point>} before
   * @param {string[]} preferred
   */
  #anchor(before, preferred) {
    const { room } = this.camera.sizes;
    const offCentre = (/** @type {Point} */ p) => Math.hypot(p.x - room.x / 2, p.y - room.y / 2);
    const nearestFirst = [...before].sort(([, a], [, b]) => offCentre(a) - offCentre(b)).map(([id]) => id);
    for (const id of [...preferred, ...nearestFirst]) {
      const node = before.has(id) && this.#node(id);
      if (node) {
        this.camera.put(centreOf(node), before.get(id));
        return;
      }
    }
  }

  /** @returns {Point} where a graph too big to show whole should open */
  #interest() {
    const node = this.#node(this.#last.focus) ?? this.#node(this.#selected) ?? this.#kin[0];
    if (node) return centreOf(node);
    const marked = all(this.#element, ".node:is(.changed, .added, .removed)");
    if (marked.length) return this.camera.middleOfMost(marked.slice(0, mostWeighed).map(boundsOf));
    const root = first(this.#element, ".more") && first(this.#element, ".root");
    if (root) return centreOf(root);
    const top = all(this.#element, ".node").map(centreOf).sort((a, b) => a.y - b.y).slice(0, 10);
    return { x: top.map((p) => p.x).sort((a, b) => a - b)[top.length >> 1] ?? 0, y: 0 };
  }

  #frame() {
    // Graphs side by side have half the room, and so may open smaller.
    this.camera.frame(this.#interest(), this.camera.graphs.length > 1 ? 0.7 : undefined);
  }

  /** @param {Element} element a node or a line */
  reveal(element) {
    if (!element.matches(".node")) scrollTo(element, "center");
    else if (this.camera.isFitted) return;
    else if (!this.camera.sees(centreOf(element))) this.camera.centre(centreOf(element));
    else this.camera.uncover(element);
  }

  /** @param {Element} element a node or a line, to bring into sight at a size that can be read */
  revealToRead(element) {
    if (element.matches(".node")) this.camera.approach(centreOf(element));
    this.reveal(element);
  }

  #revealKin() {
    const inSight = this.#kin.some((element) => element.matches(".node") && this.camera.sees(centreOf(element)));
    if (this.#kin.length && !inSight) this.reveal(this.#kin[0]);
  }

  /**
   * @param {import("./kin.js").Highlight} lit
   * @param {boolean} fresh whether the selection is new, and so should be brought into sight
   */
  lightKin(lit, fresh) {
        const hadRegisters = this.#lit.registers;
    this.#lit = lit;
    this.#kin = lightKin(this.#element, lit);
    if (lit.registers || hadRegisters) this.#light();
    if (fresh && !this.#element.matches(":hover") && !this.#node(this.#selected)) this.#revealKin();
  }

  /** @param {string} id what the selection is called from now on, in the content that is about to come */
  rename(id) {
    if (id === this.#selected) return;
    this.#selected = id;
    this.#light();
  }

  /** @param {string} id of a node or a register; empty for none */
  select(id) {
    if (id === this.#selected) return;
    this.#selected = id;
    const definition = this.#light();
    const chosen = this.#node(id) ?? definition;
    // A listing stays put under the pointer that clicked in it.
    if (chosen && !this.#element.matches(":has(.listing:hover)")) this.reveal(chosen);
  }

  /** @returns {HTMLElement | undefined} the line that defines the selection */
  #light() {
    const id = this.#selected;
    const name = CSS.escape(id);
    for (const graph of all(this.#element, ".graph")) {
      const chosen = id ? all(graph, `[data-node="${name}"], [data-leaf="${name}"]`) : [];
      const edges = id ? all(graph, `[data-from="${name}"], [data-to="${name}"]`) : [];
      const ends = new Set(edges.flatMap((edge) => [edge.dataset.from, edge.dataset.to]));
      const holders = chosen.map((element) => element.closest(".node"));
      const related = id ? all(graph, ".node").filter((node) => node.dataset.node !== id && (ends.has(node.dataset.node) || holders.includes(node))) : [];
      classify(graph, "selected", chosen);
      classify(graph, "related", [...edges, ...related]);
      graph.classList.toggle("lit", chosen.length > 0);
    }
    return lightValue(this.#element, id, this.#lit);
  }

  /**
   * Returns the nearest node in a direction: up and down along edges, sideways by place.
   * @param {Element} viewport
   * @param {number} dx
   * @param {number} dy
   */
  #neighbour(viewport, dx, dy) {
    const from = first(viewport, ".node.selected");
    if (!from) return (first(viewport, ".node.current") ?? first(viewport, ".node.focus") ?? first(viewport, ".node.root") ?? first(viewport, ".node"))?.dataset.node;
    const origin = centreOf(from);
    const candidates = all(viewport, dy ? ".node.related" : ".node").map((node) => {
      const [x, y] = [centreOf(node).x - origin.x, centreOf(node).y - origin.y];
      return { id: node.dataset.node, ahead: x * dx + y * dy, distance: Math.hypot(x, y * (dx ? 4 : 1)) };
    });
    return candidates.filter(({ ahead }) => ahead > 0).sort((a, b) => a.distance - b.distance)[0]?.id;
  }
}
