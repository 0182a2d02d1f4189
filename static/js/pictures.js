// Builds a huge picture a slice at a time, so that the page answers meanwhile.

import { all, first } from "./dom.js";
import { offerPrepared, parse } from "./morph.js";
import { addVeiled } from "./veil.js";

/** About a twentieth of a second's work, in nodes and edges. */
const perSlice = 400;
/** The server writes each node and edge as a line. */
const partLines = /(?:\n<g .*)+/g;

/** @param {string} html of the canvas */
export const isHuge = (html) => html.length > 500_000 && html.includes("<svg");

/**
 * Leaves the picture ready for the next morph.
 * @param {string} html of the canvas
 * @param {AbortSignal} signal
 */
export async function buildInSlices(html, signal) {
  const picture = new DocumentFragment();
  picture.append(parse(html.replace(partLines, "")));
  const partsOfGraphs = (html.match(partLines) ?? []).map((lines) => lines.split("\n"));
  const [graphs, total] = [all(picture, ".graph"), partsOfGraphs.flat().length];
  let done = 0;
  for (const [i, parts] of partsOfGraphs.entries()) {
    while (parts.length) {
      const slice = parts.splice(0, perSlice);
      addVeiled(graphs[i], [...parse(`<svg>${slice.join("")}</svg>`).children[0].children]);
      done += slice.length;
      first(document, "#extent progress")?.setAttribute("value", String(done / total));
      await new Promise((next) => setTimeout(next));
      if (signal.aborted) return;
    }
  }
  offerPrepared(html, picture);
}
