// The explorer's page: changes to the store go to the server, and its panes come back.

import { follow, restore } from "./address.js";
import { Canvas } from "./canvas.js";
import { enableComparison } from "./comparison.js";
import { enableControls } from "./controls.js";
import { all, byId, scrollTo } from "./dom.js";
import { createEditor } from "./editor.js";
import { enableExperiments } from "./experiments.js";
import { editorText, enableFiles, followFile, save } from "./files.js";
import { enableFrame } from "./frame.js";
import { colourListings } from "./listing.js";
import { enableMinimap } from "./minimap.js";
import { morph } from "./morph.js";
import { enableNavigation, filterFunctions, filterSteps } from "./navigation.js";
import { enableSearch } from "./search.js";
import { enableSettings } from "./settings.js";
import { enableSharing } from "./share.js";
import { Socket } from "./socket.js";
import { Store } from "./store.js";

/**
 * How long typing must pause before it is sent, in milliseconds. A compile of a
 * small input is over sooner than the next keystroke, so that waits hardly at all.
 * @param {string} source
 */
const pause = (source) => Math.min(10 + source.length / 200, 400);

/** @param {string} problem with the page itself; empty for none */
function complain(problem) {
  byId("complaint").textContent = problem;
}

byId("stage").ariaBusy = "true";
enableFrame();
/** @type {{state: import("./store.js").State, examples: {state: import("./store.js").State}[], link?: {id: string}}} */
const start = JSON.parse(byId("start").textContent ?? "");
const store = new Store(await restore(start.state).catch((error) => (complain(error.message), start.state)));
const editor = await createEditor(editorText(store.state.input), (source) => store.type({ source, base64: false }), (line) => store.look({ node: `L${line}` }));
const canvas = new Canvas(byId("canvas"), (node) => store.look({ node }));
enableMinimap(byId("minimap", HTMLCanvasElement), byId("canvas"), canvas.camera);
const markMatches = enableSearch(canvas);
const filterFeatures = enableSettings(store);
enableComparison(store);
enableNavigation((change) => store.look(change));
enableControls({ store, canvas, editor, examples: start.examples });

/** @type {Record<string, string>} panes that came for an outdated state, and wait for the latest */
let waiting = {};
/** @type {import("./store.js").Settings | undefined} */
let tidied;

/** @param {Record<string, string>} panes */
function show(panes) {
  for (const [id, html] of Object.entries(panes)) {
    if (id === "canvas") canvas.update(() => morph(byId(id), html));
    else morph(byId(id), html);
  }
  if ("features" in panes) filterFeatures();
  if ("place" in panes) filterFunctions();
  if ("steps" in panes) filterSteps();
  if ("canvas" in panes) markMatches();
  if ("difference" in panes) colourListings();
  if ("rail" in panes || "steps" in panes) all(document, ":is(#rail, #steps) [aria-selected=true]").forEach((row) => scrollTo(row));
}

/** The panes whose controls run ahead of the server, and so are put right after every reply. */
const controlPanes = ["rail", "pickers", "features", "place", "comparison", "runs"];
/** @type {Record<string, string>} */
const lastControls = {};

/** The server's own address, which a proxy may have put under a path. */
const root = new URL("../../../", import.meta.url);
const fileSaved = followFile(store, start.state.input);
/** @type {string | undefined} */
let followed;
let stored = Boolean(start.link);

const socket = new Socket(new URL(start.link ? `ws?link=${start.link.id}` : "ws", root), () => store.state, {
  connected(up) {
    byId("progress").textContent = up ? "" : "Connection lost. Reconnecting…";
  },
  reply({ panes, result, done, progress, file }, latest) {
    if (file) fileSaved(file);
    if (progress !== undefined) byId("progress").textContent = progress;
    Object.assign(waiting, panes);
    if (!latest) return;
    for (const id of controlPanes) {
      if (id in waiting) lastControls[id] = waiting[id];
      else if (result && id in lastControls && touched.delete(id)) waiting[id] = lastControls[id];
    }
    show(waiting);
    waiting = {};
    if (result) {
      stored = result.stored;
      store.parsed = result.parsed;
      editor.showFailure(result.failure);
      if (result.download) save(result.download.name, new Blob([result.download.text]));
      if (result.problem) complain(result.problem);
      store.resolve(result.view);
      canvas.lightKin(result.lit, followed !== result.view.node);
      followed = result.view.node;
      editor.light(result.lit.source);
      tidied = result.settings;
      if (document.activeElement !== byId("more")) store.tidy(tidied);
    }
    if (done) byId("stage").ariaBusy = "false";
  },
});

/** @type {Set<string>} */
const touched = new Set();
for (const id of controlPanes) byId(id).addEventListener(id === "rail" ? "click" : "input", () => touched.add(id));
// Flags that have a picker move into it once the user is done with the field.
byId("more").addEventListener("blur", () => tidied && store.tidy(tidied));

let timer = 0;
let edited = store.state.input.source;
store.subscribe((cause) => {
  if (cause === "tidy") return;
  const { input, view } = store.state;
  if (cause !== "typing" && input.source !== edited) editor.setText(editorText(input));
  edited = input.source;
  complain("");
  stored &&= cause === "view";
  canvas.select(view.node ?? "");
  if (cause === "open") socket.wishes.forget = true;
  canvas.recompiled = cause !== "view";
  if (cause === "open") canvas.camera.moved = false;
  tidied = undefined;
  byId("stage").ariaBusy = "true";
  clearTimeout(timer);
  socket.outdate();
  if (cause === "typing") timer = setTimeout(() => socket.send(), pause(input.source));
  else socket.send();
});
canvas.select(store.state.view.node ?? "");
follow(store, start.state, () => root.pathname + (stored ? `l/${start.link?.id}` : ""), complain);
enableSharing(socket);
enableExperiments(store, socket);
enableFiles(store, socket, complain);
