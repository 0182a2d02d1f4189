// A map of a graph that is much larger than its viewport. Pressing or dragging in it moves the camera.

import { centreOf } from "./camera.js";
import { all } from "../app/dom.js";

const [width, height] = [160, 96];
/** A graph gets a map once it is this many viewports wide or high. */
const mapAbove = 2.5;

/**
 * @param {HTMLCanvasElement} map
 * @param {HTMLElement} canvas
 * @param {import("./camera.js").Camera} camera
 */
export function enableMinimap(map, canvas, camera) {
  const paint = map.getContext("2d");
  const nodes = new OffscreenCanvas(width * 2, height * 2);
  /** @type {Element | undefined} the graph whose nodes are drawn */
  let drawn;
  let frame = 0;
  Object.assign(map, { width: width * 2, height: height * 2 });

  /** @param {Element} svg */
  function drawNodes(svg) {
    const [dots, { graph }] = [nodes.getContext("2d"), camera.sizes];
    if (!dots) return;
    dots.clearRect(0, 0, nodes.width, nodes.height);
    for (const node of all(svg, ".node")) {
      const [{ x, y }, marked] = [centreOf(node), node.matches(".added, .removed, .changed, .failed")];
      dots.fillStyle = marked ? "#d98a00" : "#8793a3";
      dots.fillRect((x / graph.x) * nodes.width - 3, (y / graph.y) * nodes.height - 2, 6, marked ? 6 : 3);
    }
    drawn = svg;
  }

  function draw() {
    const [svg, { room, graph }] = [camera.graphs.at(-1), camera.sizes];
    map.hidden = !svg || Math.max(graph.x / room.x, graph.y / room.y) * camera.scale < mapAbove;
    if (!svg || !paint || map.hidden) return;
    if (svg !== drawn) drawNodes(svg);
    const [sx, sy] = [map.width / graph.x / camera.scale, map.height / graph.y / camera.scale];
    paint.clearRect(0, 0, map.width, map.height);
    paint.drawImage(nodes, 0, 0);
    Object.assign(paint, { strokeStyle: "#3d82f0", lineWidth: 3 });
    paint.strokeRect(-camera.x * sx, -camera.y * sy, room.x * sx, room.y * sy);
  }

  canvas.addEventListener("camera", () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  });
  /** @param {PointerEvent} event */
  function steer(event) {
    if (event.type === "pointerdown") map.setPointerCapture(event.pointerId);
    if (!map.hasPointerCapture(event.pointerId)) return;
    const { graph } = camera.sizes;
    camera.put({ x: (event.offsetX / width) * graph.x, y: (event.offsetY / height) * graph.y });
    camera.moved = true;
  }
  map.addEventListener("pointerdown", steer);
  map.addEventListener("pointermove", steer);
}
