// The panes that show the stage and its diff.
import { byId, first } from "../app/dom.js";
import { colourListings } from "./listing.js";
import { prepare } from "./morph.js";
import { veilGraphs } from "../graph/veil.js";

/**
 * @param {import("./panes.js").Panes} panes
 * @param {import("../graph/canvas.js").Canvas} canvas
 * @param {() => void} markMatches of the search
 * @param {() => void} keepPlace in a text
 */
export function registerStage(panes, canvas, markMatches, keepPlace) {
  panes.register("canvas", {
    // It measures the room that the others leave.
    patchLast(parts, patch) {
      veilGraphs(prepare(parts.join(""))); // which is quicker outside the document
      canvas.update(patch);
    },
    patched() {
      markMatches();
      keepPlace();
    },
  });
  panes.register("difference", { patched: (changed) => changed.has("canvas") || colourListings() });
  // As a class, since :has() this high up would restyle the page at every change of a graph.
  panes.register("stage-head", { patched: () => document.body.classList.toggle("is-stale", Boolean(first(byId("stage-head"), ".stale"))) });
}
