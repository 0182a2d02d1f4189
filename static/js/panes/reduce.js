// The Reduce dialog. The server runs the reduction and renders how far it has come.

import { byId, on } from "../app/dom.js";
import { save } from "../app/files.js";

/**
 * @param {import("../app/socket.js").Socket} socket
 * @param {import("./panes.js").Panes} panes
 */
export function enableReducing(socket, panes) {
  const dialog = byId("reduce", HTMLDialogElement);

  /** @param {string} command as JSON */
  function send(command) {
    if (!dialog.open) dialog.showModal();
    socket.wishes.reduce = JSON.parse(command);
    socket.send();
    delete socket.wishes.reduce; // it takes effect as it arrives, and an edit must not repeat it
  }
  on("click", "[data-do=reduce]", ({ value }) => send(value));
  on("click", "[data-do=reduce-chosen]", () => send(dialog.querySelector("select")?.value ?? "{}"));
  on("click", "[data-do=save-reduced]", ({ name, value }) => save(name, new Blob([byId(value).textContent ?? ""])));

  // The report comes after the rest, and must not take the reader back to the first form.
  const forms = () => [...dialog.querySelectorAll("input")];
  panes.register("reduction", {
    patchLast(_, patch) {
      const chosen = forms().findIndex(({ checked }) => checked);
      patch();
      const again = forms()[chosen];
      if (again) again.checked = true;
    },
  });
}
