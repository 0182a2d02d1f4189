// The page of a link that this server cannot open. An address that holds the state needs no link.

function openState() {
  if (location.hash.startsWith("#s=")) location.replace(new URL(`../${location.hash}`, location.href));
}

addEventListener("hashchange", openState);
openState();
