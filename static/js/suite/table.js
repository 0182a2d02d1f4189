// The table of a suite's changes, which sorts and filters. It makes elements only for the rows that are shown.

/** @typedef {{test: string, run: number, flags: string, rows: Row[]}} Run as views.SuiteRun */
/** @typedef {{name: string, kind: string, cause: string, note: string, measures?: ([number, number] | null)[], weight?: number[], of: Run, text: string}} Row */

const pageSize = 100;
/** The kinds of row in the order of their rank, with their words. Those from "registers" on are set apart. */
const kinds = new Map([
  ["newly-fails", "newly fails"], ["removed", "removed"], ["regression", "worse"], ["improvement", "better"], ["added", "added"],
  ["neutral", "same figures"], ["newly-compiles", "newly compiles"], ["registers", "register names"], ["order", "order"],
  ["directives", "directives"], ["false-alarm", "false alarm"], ["both-fail", "both fail"], ["skipped", "skipped"],
]);
const ranks = new Map([...kinds.keys()].map((kind, i) => [kind, i]));
/** The columns before those of the measures. The first measure is occupancy, of which more is better. */
const textColumns = 3;
const rankColumn = 1;

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @param {Row} row */
export const keyOf = (row) => `${row.of.test}:${row.of.run}:${row.name}`;
/** @param {{kind: string}} row */
const rankOf = (row) => ranks.get(row.kind) ?? 0;
/** @param {Row} row */
const matters = (row) => rankOf(row) < rankOf({ kind: "registers" });

/** @type {(a: Row, b: Row) => number} */
function byRank(a, b) {
  const heavier = (b.weight ?? []).map((weight, i) => weight - (a.weight?.[i] ?? 0)).find((difference) => difference !== 0);
  return rankOf(a) - rankOf(b) || (heavier ?? 0);
}

/**
 * Returns by how much a measure is worse on side B.
 * @param {Row} row
 * @param {number} measure
 */
function costOf(row, measure) {
  const [a, b] = row.measures?.[measure] ?? [0, 0];
  return measure === 0 ? a - b : b - a;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export class Table {
  /** @type {Row[]} */
  #rows = [];
  /** @type {{cause: string, note: string} | undefined} */
  #cause;
  /** @type {Set<number>} the measures that some row has, which alone get a column */
  #measured = new Set();
  #column = rankColumn;
  #isReversed = false;
  #limit = pageSize;
  #filter = /** @type {HTMLInputElement} */ (find("#filter"));
  #kind = /** @type {HTMLSelectElement} */ (find("#kind"));
  #once = /** @type {HTMLInputElement} */ (find("#once"));

  /**
   * @param {(row: Row) => string} addressOf gives "" for a row that cannot be opened
   * @param {(row: Row) => void} open
   * @param {(rows: Row[]) => void} tell is given the rows that pass the filters
   */
  constructor(addressOf, open, tell) {
    this.addressOf = addressOf;
    this.open = open;
    this.tell = tell;
    this.#kind.append(new Option("Changes that matter", ""), new Option("Everything", "all"), ...[...kinds].map(([kind, words]) => new Option(words, kind)));
    this.#filter.addEventListener("input", () => this.search(this.#filter.value));
    for (const control of [this.#kind, this.#once]) control.addEventListener("change", () => this.#fromTheTop());
    for (const [column, button] of document.querySelectorAll("#rows thead button").entries()) {
      button.addEventListener("click", () => {
        [this.#isReversed, this.#column] = [column === this.#column && !this.#isReversed, column];
        this.#fromTheTop();
      });
    }
    find("#more").addEventListener("click", () => {
      this.#limit += 5 * pageSize;
      this.#draw();
    });
  }

  /** @param {Run[]} runs */
  add(runs) {
    for (const run of runs) {
      for (const row of run.rows) this.#rows.push({ ...row, of: run, text: `@${row.name} ${run.test} ${run.flags} ${row.cause} ${row.note}`.toLowerCase() });
      for (const row of run.rows) row.measures?.forEach((values, measure) => values && this.#measured.add(measure));
    }
    this.#draw();
  }

  clear() {
    this.#rows = [];
    this.#draw();
  }

  /** @param {string} words */
  search(words) {
    [this.#filter.value, this.#cause] = [words, undefined];
    this.#fromTheTop();
  }

  /**
   * Lists exactly the functions of one cause, until the filter is edited.
   * @param {string} cause
   * @param {string} note
   */
  showCause(cause, note) {
    [this.#filter.value, this.#kind.value, this.#once.checked, this.#cause] = [`${cause} ${note}`.trim(), "", false, { cause, note }];
    this.#fromTheTop();
  }

  #fromTheTop() {
    this.#limit = pageSize;
    this.#draw();
    find("#rows").scrollTop = 0;
  }

  #passing() {
    const [kind, exact, words] = [this.#kind.value, this.#cause, this.#filter.value.toLowerCase().split(/\s+/)];
    return this.#rows.filter((row) => {
      if (kind ? kind !== "all" && kind !== row.kind : !matters(row)) return false;
      if (exact) return row.measures && row.cause === exact.cause && row.note === exact.note;
      return words.every((word) => row.text.includes(word));
    });
  }

  /** @type {(a: Row, b: Row) => number} */
  #compare = (a, b) => {
    const measure = this.#column - textColumns;
    /** @type {(x: string, y: string) => number} */
    const alphabetic = (x, y) => (x < y ? -1 : Number(x > y));
    const order = measure >= 0 ? costOf(b, measure) - costOf(a, measure)
      : this.#column === rankColumn ? byRank(a, b)
      : this.#column === 0 ? alphabetic(a.name, b.name) : alphabetic(a.cause, b.cause) || alphabetic(a.note, b.note);
    return (this.#isReversed ? -order : order) || byRank(a, b);
  };

  #draw() {
    const passing = this.#passing().sort(this.#compare);
    this.tell(passing);
    /** @type {Map<string | Row, Row[]>} the rows that each line of the table stands for */
    const lines = new Map();
    for (const row of passing) {
      const key = this.#once.checked && row.name ? `${row.of.test} ${row.name} ${row.kind}` : row;
      if (!lines.get(key)?.push(row)) lines.set(key, [row]);
    }
    const shown = [...lines.values()].slice(0, this.#limit);
    find("#rows tbody").replaceChildren(...shown.map((rows) => this.#line(rows[0], rows.length - 1)));
    find("#more").hidden = shown.length === lines.size;
    find("#shown").textContent = `${lines.size.toLocaleString("en")} ${lines.size === 1 ? "row" : "rows"}`;
    for (const [column, heading] of document.querySelectorAll("#rows thead th").entries()) {
      const isDescending = this.#isReversed !== (column >= textColumns || column === rankColumn);
      heading.toggleAttribute("hidden", column >= textColumns && !this.#measured.has(column - textColumns));
      heading.ariaSort = column !== this.#column ? null : isDescending ? "descending" : "ascending";
    }
  }

  /**
   * @param {Row} row
   * @param {number} others how many other RUN lines change the function in that way
   */
  #line(row, others) {
    const address = this.addressOf(row);
    const name = element(address ? "a" : "span", "name", row.name ? `@${row.name}` : row.of.test);
    const place = element("small", "", `${row.name ? `${row.of.test}, ` : ""}RUN line ${row.of.run}${others ? ` and ${others} more` : ""}`);
    const heading = element("th", "", name, place);
    heading.title = `${name.textContent}\n${place.textContent}\nllc ${row.of.flags}`;
    const cause = element("td", "cause", element("code", "", row.cause || (row.measures ? "unknown" : "")), element("small", "", row.note));
    cause.title = `${row.cause} ${row.note}`;
    const line = element("tr", address && "opens", heading, element("td", "", element("span", `tag ${row.kind}`, kinds.get(row.kind) ?? row.kind)), cause);
    if (!row.measures) cause.setAttribute("colspan", String(this.#measured.size + 1));
    for (const [measure, values] of (row.measures ?? []).entries()) {
      if (!this.#measured.has(measure)) continue;
      const [a, b] = values ?? [];
      const change = a === undefined || b === undefined || a === b ? [] : [element("b", costOf(row, measure) > 0 ? "worse" : "better", `${b > a ? "+" : "−"}${Math.abs(b - a)}`)];
      line.append(element("td", "measure", ...change, element("small", "", change.length > 0 ? `${a} → ${b}` : String(a ?? ""))));
    }
    if (!address) return line;
    name.setAttribute("href", address);
    line.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // The browser opens the link elsewhere.
      event.preventDefault();
      this.open(row);
    });
    return line;
  }
}
