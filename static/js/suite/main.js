// The report of a suite: as one file, which holds its runs, or live, when they come from the server.
import { Plot } from "./plot.js";
import { Table, find, keyOf } from "./table.js";

/** @typedef {import("./table.js").Run} Run */
/** @typedef {import("./table.js").Row} Row */
/** @typedef {{round: string, runs: Run[], done: number, total?: number, over: boolean, error?: string, summary?: string}} News */

const isLive = "live" in document.body.dataset;
const summary = find("#summary");

/** The examples of a file, by the key of their rows. */
const examples = new Map([...summary.querySelectorAll("[data-example]")].map((e) => [e.getAttribute("data-example"), e]));

/**
 * Returns the address of a row's comparison, or in a file "#" if that holds its diff, or else "".
 * @param {Row} row
 */
function addressOf(row) {
  if (!isLive) return examples.has(keyOf(row)) ? "#" : "";
  return row.kind === "skipped" ? "" : `?${new URLSearchParams({ test: row.of.test, run: String(row.of.run), func: row.name })}`;
}

/** @param {Row} row */
function open(row) {
  if (isLive) return location.assign(addressOf(row));
  const example = examples.get(keyOf(row));
  if (!example) return table.search(`${row.name} ${row.of.test}`);
  for (const details of [example, example.closest(".part")]) details?.setAttribute("open", "");
  example.querySelector("summary")?.focus();
  example.scrollIntoView({ block: "start" });
}

const plot = new Plot(open);
const table = new Table(addressOf, open, (rows) => plot.show(rows));

summary.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.cause !== undefined) table.showCause(target.dataset.cause, target.dataset.note ?? "");
});

/**
 * Replaces the summary, and keeps open what the reader has opened.
 * @param {string} html
 */
function showSummary(html) {
  const wasOpen = new Map([...summary.querySelectorAll("details")].map((e) => [e.dataset.key, e.open]));
  summary.innerHTML = html;
  for (const e of summary.querySelectorAll("details")) e.open = wasOpen.get(e.dataset.key) ?? e.open;
}

/**
 * @param {string} words
 * @param {News} [news] if the tests are running
 */
function showProgress(words, news) {
  const bar = /** @type {HTMLProgressElement} */ (find("#running progress"));
  [find("#running").hidden, bar.hidden, find("#running span").textContent] = [!words, !news, words];
  if (news?.total) [bar.max, bar.value] = [news.total, news.done];
}

async function follow() {
  for (let [round, from, over] = ["", 0, ""]; ; await new Promise((wake) => setTimeout(wake, over ? 2000 : 500))) {
    /** @type {News | undefined} */
    const news = await fetch(`suite?${new URLSearchParams({ round, from: String(from), over })}`).then((reply) => (reply.ok ? reply.json() : undefined), () => {});
    if (!news) {
      showProgress("The server does not answer.");
      continue;
    }
    if (news.round !== round) {
      from = 0;
      table.clear();
    }
    [round, from, over] = [news.round, from + news.runs.length, news.over ? news.round : ""];
    if (news.runs.length > 0) table.add(news.runs);
    if (news.summary) showSummary(news.summary);
    if (news.over) showProgress(news.error ?? "");
    else if (news.total === undefined) showProgress("Starting LLVM…", news);
    else showProgress(news.done < news.total ? `${news.done} of ${news.total} RUN lines` : "Explaining the examples…", news);
  }
}

// An address with a state is the explorer's, which has this path on any other server.
if (isLive && location.hash.startsWith("#s=")) location.replace(`?explore${location.hash}`);
else if (isLive) follow();
else table.add([...document.querySelectorAll('script[type="application/json"]')].map((script) => JSON.parse(script.textContent ?? "")));
