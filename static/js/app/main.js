// The explorer's page: changes to the store go to the server, and its panes come back.

import { follow, restore } from "./address.js";
import { enableAdoption } from "./adoption.js";
import { enableBlocks } from "../panes/blocks.js";
import { Canvas } from "../graph/canvas.js";
import { enableAttributes } from "../panes/attributes.js";
import { enableComparison } from "../panes/comparison.js";
import { enableControls } from "./controls.js";
import { byId, first, scrollTo } from "./dom.js";
import { createEditor } from "./editor.js";
import { enableExperiments } from "../panes/experiments.js";
import { editorText, enableFiles, followFile, save } from "./files.js";
import { enableFolding } from "../panes/folding.js";
import { enableFrame, retireTip } from "./frame.js";
import { enableLists } from "../panes/lists.js";
import { enableMinimap } from "../graph/minimap.js";
import { enableNavigation, registerNavigation } from "../panes/navigation.js";
import { enableNotices } from "../panes/notices.js";
import { enableOrdering } from "../panes/schedule.js";
import { Panes } from "../panes/panes.js";
import { enableReducing } from "../panes/reduce.js";
import { enableSearch } from "../panes/search.js";
import { enableSettings } from "../panes/settings.js";
import { enableSharing } from "../panes/share.js";
import { enableSourceCode } from "./sourcecode.js";
import { enableSources } from "../panes/source.js";
import { Socket } from "./socket.js";
import { registerStage } from "../panes/stage.js";
import { Store, peak } from "./store.js";
import { enableToken } from "./token.js";

/**
 * How long typing must pause before it is sent, in milliseconds. The next keystroke cancels
 * a compile at little cost, so only a source whose sending would stall the page waits long.
 * @param {string} source
 */
const pause = (source) => Math.min(10 + source.length / 10_000, 400);

/** @param {string} problem with the page itself; empty for none */
function complain(problem) {
  byId("complaint").textContent = problem;
}

byId("stage").ariaBusy = "true";
enableFrame();
/** @type {{state: import("./store.js").State, examples: {state: import("./store.js").State}[], link?: {id: string}}} */
const start = JSON.parse(byId("start").textContent ?? "");
const store = new Store(await restore(start.state).catch((error) => (complain(error.message), start.state)));

/** @type {import("./editor.js").Edited} */
function takeEdit(source, replacesAll) {
  const isPaste = replacesAll && source.trim().length > 1;
  if (isPaste) socket.wishes.arrived = "pasted";
  store.type({ source, base64: false }, isPaste);
}

const editor = await createEditor(editorText(store.state.input), takeEdit, (line) => store.look({ node: `L${line}` }));
/** @type {Canvas} */
const canvas = new Canvas(byId("canvas"), (node) => {
  // The part of a large graph that is drawn around the last selection's kin would go with that selection.
  const isAroundKin = first(byId("canvas"), ".more") && first(byId("canvas"), ".node.kin") && !first(byId("canvas"), ".node.selected") && !canvas.draws(store.state.view.centre ?? "");
  store.look(isAroundKin && canvas.draws(node) ? { node, centre: node } : { node });
});
enableMinimap(byId("minimap", HTMLCanvasElement), byId("canvas"), canvas.camera);
const panes = new Panes();
const blocks = enableBlocks(store);
registerNavigation(panes, blocks.followScroll);
registerStage(panes, canvas, enableSearch(canvas, (text) => {
  socket.wishes.search = text;
  if (first(byId("canvas"), ".more")) socket.send();
}), blocks.keepPlace);
enableFolding(store);
enableNotices(store, panes);
enableLists();
const showInEditors = await enableSourceCode(store, panes, editor);
enableOrdering(store);
enableSettings(store, panes);
enableAttributes(store, panes);
enableComparison(store, panes);
enableNavigation((change) => store.look(change));
enableControls({ store, canvas, editor, examples: start.examples });

/** @type {import("./store.js").Settings | undefined} the server's spelling of the present settings */
let tidied;
/** The server's own address, which a proxy may have put under a path. */
const root = new URL("../../../../", import.meta.url);
const fileSaved = followFile(store, start.state.input);
const adopt = enableAdoption(store);
/** @type {string | undefined} the selection whose kin are lit */
let followed;
let stored = Boolean(start.link);

/** Whether the reply to the latest state is whole. */
let answered = false;
/** Whether that state asked for the peak of live registers, whose line only the server knows. */
let isToPeak = false;

function revealPeak() {
  if (isToPeak && store.state.view.node !== peak) scrollTo(first(byId("canvas"), ".own"), "center");
  isToPeak &&= !answered;
}

/** @param {import("./socket.js").Result} result */
function takeResult(result) {
  stored = result.stored;
  store.parsed = result.parsed;
  if (result.download) save(result.download.name, new Blob([result.download.text]));
  if (result.problem) complain(result.problem);
  if (result.adopted) adopt(result.settings, result.code?.language);
  isToPeak ||= store.state.view.node === peak;
  store.resolve(result.view);
  store.markGone(result.gone ?? []);
  canvas.rename(result.view.node ?? "");
  canvas.lightKin(result.highlight, followed !== result.view.node);
  // The kin of a new selection may come only with a later compile, and are brought into sight then.
  const { nodes, lines } = result.highlight;
  if (followed !== result.view.node) followed = Object.keys({ ...nodes, ...lines }).length ? result.view.node : undefined;
  showInEditors(result);
  tidied = result.settings;
  if (document.activeElement !== byId("more")) store.tidy(tidied);
}

const socket = new Socket(new URL(start.link ? `ws?link=${start.link.id}` : "ws", root), () => store.state, {
  connected: enableToken(root),
  reply({ panes: patch = {}, result, done, progress, file }, latest) {
    if (file) fileSaved(file);
    if (progress !== undefined) byId("progress").textContent = progress;
    panes.receive(patch);
    if (!latest) return;
    if (result?.continued) return store.jump(result.continued);
    if (result) takeResult(result);
    answered ||= Boolean(done);
    panes.show().then((shown) => {
      if (shown) revealPeak();
      if (shown && answered) byId("stage").ariaBusy = "false";
    });
  },
});
// Only a compile tells which processor bitcode is for.
if (store.state === start.state && !start.link && start.state.input.base64) socket.wishes.arrived = "opened";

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
  if (cause === "setting") retireTip();
  stored &&= cause === "view";
  canvas.select(view.node ?? "");
  canvas.recompiled = cause !== "view";
  if (cause === "open") {
    [socket.wishes.forget, canvas.camera.moved] = [true, false];
    socket.wishes.search = byId("search", HTMLInputElement).value = "";
  }
  tidied = undefined;
  clearTimeout(timer);
  socket.outdate();
  panes.abandon();
  answered = false;
  byId("stage").ariaBusy = "true";
  if (cause === "typing") timer = setTimeout(() => socket.send(), pause(input.source));
  else socket.send();
});
canvas.select(store.state.view.node ?? "");
follow(store, start.state, () => root.pathname + (stored ? `l/${start.link?.id}` : ""), complain);
enableSharing(socket, panes);
enableSources(root);
enableExperiments(store, socket);
enableReducing(socket, panes);
enableFiles(store, socket, complain);
