// Plots each function's change in instructions against how many it had. Both scales are logarithmic.
import { find } from "./table.js";

/** @typedef {import("./table.js").Row} Row */

/** The place of instructions among a row's measures. */
const instructions = 4;
const margin = { left: 52, right: 16, top: 12, bottom: 22 };
const caption = "Change in instructions, against their number on side A";
/** @type {Record<string, string>} */
const colours = { regression: "--bad", improvement: "--good" };

export class Plot {
  #canvas = /** @type {HTMLCanvasElement} */ (find("#plot canvas"));
  /** @type {Row[]} */
  #rows = [];
  /** @type {{x: number, y: number, row: Row}[]} */
  #points = [];

  /** @param {(row: Row) => void} open */
  constructor(open) {
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    this.#canvas.addEventListener("pointermove", (event) => this.#describe(this.#near(event)));
    this.#canvas.addEventListener("pointerleave", () => this.#describe());
    this.#canvas.addEventListener("click", (event) => {
      const row = this.#near(event);
      if (row) open(row);
    });
    this.#describe();
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows.filter((row) => row.measures?.[instructions]);
    this.#draw();
  }

  /** @param {MouseEvent} event */
  #near({ offsetX, offsetY }) {
    /** @type {Row | undefined} */
    let found;
    let least = 8;
    for (const { x, y, row } of this.#points) {
      const distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [found, least] = [row, distance];
    }
    return found;
  }

  /** @param {Row} [row] */
  #describe(row) {
    find("#plot figcaption").textContent = row ? `@${row.name} in ${row.of.test}: ${row.measures?.[instructions]?.join(" → ")} instructions` : caption;
    this.#canvas.classList.toggle("opens", Boolean(row));
  }

  /**
   * A canvas cannot read a variable that depends on the theme, so the browser works it out first.
   * @param {string} variable
   */
  #colour(variable) {
    this.#canvas.style.color = `var(${variable})`;
    return getComputedStyle(this.#canvas).color;
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    [this.#canvas.width, this.#canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const counts = this.#rows.map((row) => row.measures?.[instructions] ?? [0, 0]);
    const widest = counts.reduce((most, [a]) => Math.max(most, 1.2 * a), 12);
    const tallest = counts.reduce((most, [a, b]) => Math.max(most, 1.2 * Math.abs(b - a)), 12);
    const half = (height - margin.top - margin.bottom) / 2;
    /** @param {number} count */
    const xOf = (count) => margin.left + ((width - margin.left - margin.right) * Math.log(Math.max(count, 1))) / Math.log(widest);
    /** @param {number} change */
    const yOf = (change) => margin.top + half - (Math.sign(change) * half * Math.log1p(Math.abs(change))) / Math.log1p(tallest);

    [pen.font, pen.textBaseline] = ["11px system-ui, sans-serif", "middle"];
    const [grid, ink] = [this.#colour("--border"), this.#colour("--muted")];
    /** @type {(words: string, x: number, y: number, align: CanvasTextAlign) => void} */
    const label = (words, x, y, align) => {
      [pen.fillStyle, pen.textAlign] = [ink, align];
      pen.fillText(words, x, y);
      pen.fillStyle = grid;
    };
    for (let count = 1; count < widest; count *= 10) {
      label(count.toLocaleString("en"), xOf(count), height - margin.bottom / 2, "center");
      pen.fillRect(Math.round(xOf(count)), margin.top, 1, 2 * half);
    }
    for (let size = 0; size < tallest; size = Math.max(10, 10 * size)) {
      for (const change of size ? [size, -size] : [0]) {
        label(change.toLocaleString("en", { signDisplay: "exceptZero" }), margin.left - 6, yOf(change), "right");
        pen.fillRect(margin.left, Math.round(yOf(change)), width - margin.left - margin.right, 1);
      }
    }

    this.#points = counts.map(([a, b], i) => ({ x: xOf(a), y: yOf(b - a), row: this.#rows[i] }));
    const inks = new Map(Object.entries(colours).map(([kind, variable]) => [kind, this.#colour(variable)]));
    const size = this.#points.length > 500 ? 3 : 6;
    pen.globalAlpha = 0.6;
    for (const { x, y, row } of this.#points.toReversed()) { // The first rows end up on top.
      pen.fillStyle = inks.get(row.kind) ?? ink;
      pen.fillRect(x - size / 2, y - size / 2, size, size);
    }
  }
}
