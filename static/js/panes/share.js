// The Share dialog. The server stores the view and renders the forms.

import { byId, first, on } from "../app/dom.js";
import { save } from "../app/files.js";

/** Browsers refuse a canvas with a longer side. */
const longestSide = 16000;

/**
 * Draws an SVG as a PNG, at twice its size where that fits.
 * @param {string} url
 * @returns {Promise<Blob>}
 */
async function rasterize(url) {
  const image = new Image();
  image.src = URL.createObjectURL(await (await fetch(url)).blob());
  await image.decode();
  const scale = Math.min(2, longestSide / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

/**
 * @param {import("../app/socket.js").Socket} socket
 * @param {import("./panes.js").Panes} panes
 */
export function enableSharing(socket, panes) {
  panes.register("share-forms", { isEmptied: true });
  const dialog = byId("share", HTMLDialogElement);
  new MutationObserver(() => {
    Object.assign(socket.wishes, { share: dialog.open, shareEarlier: false });
    byId("share-forms").replaceChildren();
    if (dialog.open) socket.send();
  }).observe(dialog, { attributeFilter: ["open"] });

  on("change", "#share-earlier", ({ checked }) => {
    // What the forms hold must not be copied once the box says otherwise.
    first(dialog, ".forms")?.setAttribute("inert", "");
    socket.wishes.shareEarlier = checked;
    socket.send();
  });

  on("click", "a[data-png]", async (link, event) => {
    event.preventDefault();
    save(link.getAttribute("download") ?? "", await rasterize(link.getAttribute("href") ?? ""));
  });
}
