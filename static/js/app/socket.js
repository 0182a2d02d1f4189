// The connection to the server. web/internal/live is the other end.

/**
 * @typedef {import("./store.js").State} State
 * @typedef {{message: string, line?: number, column?: number, ir_line?: number}} Failure
 *
 * @typedef {object} Result
 * @property {boolean} parsed
 * @property {boolean} stored
 * @property {boolean} [adopted] the input is another than before, and the settings and the view are now its own
 * @property {string[]} [gone]
 * @property {import("./store.js").Settings} settings
 * @property {import("./store.js").View} view
 * @property {import("../graph/kin.js").Highlight} highlight
 * @property {Failure} [failure]
 * @property {import("./sourcecode.js").Code} [code] if the input is source code
 * @property {{name: string, text: string}} [download]
 * @property {State} [continued] to go to, in which both sides go on from one's MIR
 * @property {string} [problem]
 *
 * @typedef {object} Reply
 * @property {number} seq
 * @property {import("../panes/panes.js").Patch} [panes]
 * @property {Result} [result]
 * @property {boolean} [done]
 * @property {string} [progress]
 * @property {{source: string, base64?: boolean}} [file] the watched file's content
 * @property {boolean} [rebuilt] LLVM has changed
 */

const longestRetry = 2000;
/** A source this long is sent ahead as bytes, which is several times quicker than JSON. */
const longText = 100_000;
/** About a twentieth of a second's encoding, in characters. */
const perSlice = 3_000_000;

/**
 * Encodes a huge text a slice at a time, so that the page answers meanwhile.
 * @param {string} text
 */
async function bytesOf(text) {
  if (text.length <= perSlice) return new TextEncoder().encode(text);
  const slices = [];
  for (let start = 0, end; start < text.length; start = end) {
    await new Promise((next) => setTimeout(next));
    end = text.indexOf("\n", start + perSlice) + 1 || text.length; // and so never within a character
    slices.push(new Blob([text.slice(start, end)]));
  }
  return new Blob(slices);
}

/** @param {State} state */
function withoutSources({ input, compare, ...rest }) {
  return { ...rest, input: { ...input, source: "" }, compare: { ...compare, aside: undefined, base: compare.base && { ...compare.base, source: "" } } };
}

export class Socket {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {string[]} the sources that the server has from the last update */
  #sources = [];
  #seq = 0;
  #seen = 0;
  #retry = 0;
  #posted = Promise.resolve();
  /** @type {{share?: boolean, shareEarlier?: boolean, forget?: boolean, arrived?: "opened" | "pasted", fileName?: string, download?: string, continue?: string, scan?: string, reduce?: object, search?: string}} sent with every update until they are granted */
  wishes = {};
  #url;
  #state;
  #events;

  /**
   * @param {URL} url
   * @param {() => State} state
   * @param {{reply: (reply: Reply, latest: boolean) => void, connected: (up: boolean) => void}} events
   */
  constructor(url, state, events) {
    this.#url = url.href.replace(/^http/, "ws");
    this.#state = state;
    this.#events = events;
    this.#connect();
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.onopen = () => {
      this.#sources = [];
      this.#events.connected(true);
      this.send();
    };
    socket.onmessage = (event) => {
      /** @type {Reply} */
      const reply = JSON.parse(event.data);
      if (reply.done) this.#retry = 0;
      const { share, shareEarlier, search } = this.wishes;
      if (reply.result && reply.seq === this.#seq) [this.#seen, this.wishes] = [reply.seq, { share, shareEarlier, search }];
      if (reply.rebuilt) this.send();
      this.#events.reply(reply, reply.seq === this.#seq);
    };
    socket.onclose = () => {
      this.#events.connected(false);
      this.#retry = Math.min(this.#retry * 2 + 100, longestRetry);
      setTimeout(() => this.#connect(), this.#retry);
    };
  }

  /** @param {string | ReturnType<typeof bytesOf>} message to go after all earlier ones */
  #post(message) {
    const socket = this.#socket;
    this.#posted = this.#posted.then(async () => {
      const ready = await message;
      if (socket?.readyState === WebSocket.OPEN) socket.send(ready);
    }).catch(() => socket?.close()); // the next connection starts afresh
  }

  /** Marks every reply so far as outdated, ahead of a send that is held back. */
  outdate() {
    this.#seq++;
  }

  /** Sends the state. While there is no connection it waits for the next. */
  send() {
    this.outdate();
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const state = this.#state();
    const { input, compare } = state;
    const texts = compare.base ? [input.source, compare.base.source] : [input.source];
    for (const text of texts) {
      if (text.length < longText || this.#sources.includes(text)) continue;
      this.#post(bytesOf(text));
      this.#sources.push(text);
    }
    const sources = texts.map((text) => (this.#sources.includes(text) ? this.#sources.indexOf(text) : text));
    this.#sources = texts;
    this.#post(JSON.stringify({ seq: this.#seq, seen: this.#seen, state: withoutSources(state), sources, ...this.wishes }));
    delete this.wishes.scan; // a scan starts as its update arrives, and an edit must not start it again
  }
}
