// A gutter with what each line of source code costs.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, GutterMarker, gutter } from "@codemirror/view";

/** @typedef {import("../js/app/sourcecode.js").Costs} Costs */

class Cost extends GutterMarker {
  /**
   * @param {{name: string, count: number, most: number, words: string}[]} bars
   */
  constructor(bars) {
    super();
    this.bars = bars;
  }

  /** @param {Cost} other */
  eq(other) {
    return JSON.stringify(this.bars) === JSON.stringify(other.bars);
  }

  toDOM() {
    const cost = document.createElement("div");
    cost.className = "cost";
    cost.title = this.bars.flatMap(({ count, words }) => (count ? [`${count} ${words}`] : [])).join(", ");
    for (const { name, count, most } of this.bars) {
      const bar = Object.assign(document.createElement("span"), { className: name, textContent: count ? String(count) : "" });
      bar.style.setProperty("--share", `${(100 * count) / most}%`);
      cost.append(bar);
    }
    return cost;
  }
}

/** @type {import("@codemirror/state").StateEffectType<RangeSet<Cost> | undefined>} without markers, it outdates those that there are */
const setCosts = StateEffect.define();

/** The markers move with the text, and fade until the next come. */
const shown = StateField.define({
  create: () => ({ markers: /** @type {RangeSet<Cost>} */ (RangeSet.empty), isOutdated: false }),
  update(last, { effects, changes }) {
    const set = effects.find((effect) => effect.is(setCosts));
    if (!set && changes.empty) return last;
    return { markers: set?.value ?? last.markers.map(changes), isOutdated: !set?.value };
  },
  provide: (field) => EditorView.editorAttributes.from(field, ({ isOutdated }) => ({ class: isOutdated ? "costs-outdated" : "" })),
});

/** @param {(line: number) => void} followed called for a click on a cost */
export const costGutter = (followed) => [
  shown,
  gutter({
    class: "cm-costs",
    markers: (view) => view.state.field(shown).markers,
    domEventHandlers: { click: (view, block) => (followed(view.state.doc.lineAt(block.from).number), true) },
  }),
];

/**
 * @param {import("@codemirror/state").Text} doc
 * @param {Costs | undefined} costs
 */
export function costsEffect(doc, costs) {
  if (!costs) return setCosts.of(undefined);
  const { instructions, registers, kind } = costs;
  const columns = [{ name: "instructions", counts: instructions, words: "instructions" }, { name: "registers", counts: registers, words: `${kind} live at the peak` }];
  const most = columns.map(({ counts }) => Math.max(1, ...Object.values(counts)));
  const lines = Object.keys({ ...instructions, ...registers }).map(Number).filter((line) => line <= doc.lines);
  const markerOf = (/** @type {number} */ line) => new Cost(columns.map(({ name, counts, words }, i) => ({ name, words, count: counts[line] ?? 0, most: most[i] })));
  return setCosts.of(RangeSet.of(lines.map((line) => markerOf(line).range(doc.line(line).from)), true));
}
