// Builds a huge pane a slice at a time, so that the page answers meanwhile.

import { all, first } from "../app/dom.js";
import { offerPrepared, parse } from "./morph.js";
import { addVeiled } from "../graph/veil.js";

/** About a twentieth of a second's work, in nodes and edges. */
const perSlice = 400;
/** The same in characters of a listing. */
const textPerSlice = 250_000;
/** The server puts this between the children of a listing. */
const sliceBreak = "<!--|-->";
/** The server writes each node and edge as a line. */
const partLines = /(?:\n<g .*)+/g;

/** @param {string} html of a pane */
export const isHuge = (html) => html.length > 500_000;

const breathe = () => new Promise((next) => setTimeout(next));

/**
 * Leaves a pane ready for the next morph.
 * @param {string} html
 * @param {AbortSignal} signal
 */
export const buildInSlices = (html, signal) => (html.includes("<svg") ? buildPicture : buildListing)(html, signal);

/**
 * @param {string} html
 * @param {AbortSignal} signal
 */
async function buildListing(html, signal) {
  const [head, ...middle] = html.split(sliceBreak);
  const tail = middle.pop() ?? "";
  const listing = new DocumentFragment();
  listing.append(parse(head + sliceBreak + tail));
  const gap = document.createNodeIterator(listing, NodeFilter.SHOW_COMMENT).nextNode();
  while (middle.length) {
    let slice = "";
    while (middle.length && slice.length < textPerSlice) slice += middle.shift();
    gap?.parentNode?.insertBefore(parse(slice), gap);
    await breathe();
    if (signal.aborted) return;
  }
  offerPrepared(html, listing);
}

/**
 * @param {string} html
 * @param {AbortSignal} signal
 */
async function buildPicture(html, signal) {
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
      await breathe();
      if (signal.aborted) return;
    }
  }
  offerPrepared(html, picture);
}
