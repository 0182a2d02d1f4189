// Lights all that the selection came from and became, in the stage in view.

import { all, classify } from "../app/dom.js";

/**
 * The nodes and lines map to whether the link to them is inferred.
 * @typedef {{nodes: Record<string, boolean>, lines: Record<string, boolean>, own: number[], source: number[],
 *   ir?: number[], causes?: Record<string, boolean>, registers?: string[], definitions?: number[]}} Highlight
 */

/** @type {Highlight} */
export const nothing = { nodes: {}, lines: {}, own: [], source: [] };

/**
 * @param {HTMLElement} canvas
 * @param {Highlight} lit
 * @returns {HTMLElement[]} the nodes or lines, the selection's own first
 */
export function lightKin(canvas, { nodes, lines, own, causes = {} }) {
  /** @type {Map<HTMLElement, boolean>} */
  const kin = new Map();
  const consider = (/** @type {HTMLElement} */ element, /** @type {boolean | undefined} */ inferred) => inferred === undefined || kin.set(element, inferred);
  if (Object.keys(nodes).length) {
    for (const node of all(canvas, ".node")) consider(node, nodes[node.dataset.node ?? ""]);
    for (const line of all(canvas, "[data-language=dag] .chunk > div")) consider(line, nodes[/t\d+/.exec(line.textContent ?? "")?.[0] ?? ""]);
  } else if (Object.keys(lines).length) {
    for (const line of all(canvas, "#viewer .chunk > div:not(.before)")) consider(line, lines[line.dataset.n ?? ""]);
  }
  const members = [...kin.keys()];
  const itself = members.filter((line) => own.includes(Number(line.dataset.n)));
  classify(canvas, "kin", members);
  const caused = Object.keys(causes).flatMap((number) => all(canvas, `#viewer .chunk > div[data-n="${number}"]:not(.before)`));
  classify(canvas, "cause", caused);
  classify(canvas, "inferred", [...members.filter((element) => kin.get(element)), ...caused.filter((line) => causes[line.dataset.n ?? ""])]);
  classify(canvas, "own", itself);
  return [...itself, ...members];
}
