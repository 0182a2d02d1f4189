// Says why there is no connection, and asks for the access token if that has changed. The page keeps all that is in it.

import { byId, first, on } from "./dom.js";

/** @param {Response} reply */
const wantsToken = (reply) => reply.status === 401 && reply.headers.get("WWW-Authenticate") === "Bearer";

/**
 * @param {URL} root the server's address
 * @returns {(up: boolean) => Promise<void>} to be told of each attempt to connect
 */
export function enableToken(root) {
  const dialog = byId("token", HTMLDialogElement);
  const field = byId("token-text", HTMLInputElement);
  const progress = byId("progress");
  const say = (/** @type {string} */ text) => first(dialog, "[role=alert]")?.replaceChildren(text);
  let [isUp, hasAsked] = [false, false];

  function ask() {
    say("This server's access token has changed, and its host has the new one. Your text and settings are kept.");
    dialog.showModal();
  }

  on("submit", "#token-form", async (_, event) => {
    event.preventDefault();
    const reply = await fetch(root, { method: "POST", body: new URLSearchParams({ token: field.value }), redirect: "manual" }).catch(() => undefined);
    if (!reply) say("The server does not answer. Try again.");
    else if (wantsToken(reply)) say("That is not this server's token.");
    else dialog.close();
  });
  dialog.addEventListener("close", () => (field.value = ""));

  return async (up) => {
    isUp = up;
    if (!hasAsked || up) progress.textContent = up ? "" : "Connection lost. Reconnecting…";
    if (up) {
      hasAsked = false;
      dialog.close();
    }
    if (up || hasAsked) return;
    // A websocket does not tell why it was refused.
    const reply = await fetch(root, { method: "HEAD" }).catch(() => undefined);
    if (isUp || hasAsked || !reply || !wantsToken(reply)) return;
    hasAsked = true;
    const again = Object.assign(document.createElement("button"), { className: "link", textContent: "Enter the new one", onclick: ask });
    progress.replaceChildren("The access token has changed. ", again);
    ask();
  };
}
