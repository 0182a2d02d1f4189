// Reads a JSON list of flowcharts on standard input, and prints what Mermaid
// makes of each. The tests of web/internal/export/comment run it.
import process from "node:process";
import { json } from "node:stream/consumers";
import { JSDOM } from "jsdom";

// Mermaid looks for a document as it loads.
const { window } = new JSDOM("");
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await import("mermaid");

/**
 * The text that a label shows. Mermaid holds entity codes as placeholders until it draws.
 * @param {string} label
 * @returns {string}
 */
function shown(label) {
  const element = window.document.createElement("div");
  element.innerHTML = label.replaceAll("ﬂ°°", "&#").replaceAll("¶ß", ";");
  return element.textContent;
}

const results = [];
for (const graph of await json(process.stdin)) {
  try {
    await mermaid.parse(graph);
    const { db } = await mermaid.mermaidAPI.getDiagramFromText(graph);
    results.push({
      labels: [...db.getVertices().values()].map((vertex) => shown(vertex.text)),
      strokes: db.getEdges().map((edge) => edge.stroke),
    });
  } catch (error) {
    results.push({ error: String(error) });
  }
}
process.stdout.write(JSON.stringify(results));
