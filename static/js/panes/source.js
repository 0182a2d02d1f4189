// The dialog that shows a file of LLVM's sources. A name holds its own query, in data-source.

import { byId, first, on, scrollTo } from "../app/dom.js";

/** @param {URL} root the server's address */
export function enableSources(root) {
  const dialog = byId("llvm-source", HTMLDialogElement);
  const body = byId("llvm-source-text");
  let request = new AbortController();

  on("click", "[data-source]", async (name) => {
    request.abort();
    const { signal } = (request = new AbortController());
    const url = new URL(`source?${name.dataset.source}`, root);
    body.replaceChildren();
    if (!dialog.open) dialog.showModal();
    try {
      const reply = await fetch(url, { signal });
      if (!reply.ok && reply.status !== 404) throw new Error(`the server answered ${reply.status}`);
      body.innerHTML = await reply.text();
    } catch (error) {
      if (signal.aborted) return;
      body.replaceChildren(Object.assign(document.createElement("p"), { className: "empty", textContent: `The source could not be fetched. ${error}` }));
    }
    first(body, ".file")?.focus();
    scrollTo(first(body, "mark"), "center");
  });
  dialog.addEventListener("close", () => (request.abort(), body.replaceChildren()));
}
