// <isel-explorer src="https://host/l/ID"> embeds a link's panel. It takes the
// panel's height and passes on the page's light or dark look.
// This is a classic script, served as /embed.js, so that other origins can load it.

if (!customElements.get("isel-explorer")) {
  customElements.define(
    "isel-explorer",
    class extends HTMLElement {
      static observedAttributes = ["src", "theme"];
      #frame = document.createElement("iframe");
      #listening = new AbortController();
      #restyled = new MutationObserver(() => this.#sendTheme());

      constructor() {
        super();
        this.#frame.title = "ISel Explorer";
        this.#frame.style.cssText = "display:block;box-sizing:content-box;width:calc(100% - 2px);height:480px;border:1px solid #8885;border-radius:6px";
        this.#frame.addEventListener("load", () => this.#sendTheme());
        this.attachShadow({ mode: "open" }).append(this.#frame);
      }

      connectedCallback() {
        this.style.display ||= "block";
        const { signal } = (this.#listening = new AbortController());
        addEventListener("message", (event) => this.#resize(event), { signal });
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#sendTheme(), { signal });
        for (const element of [document.documentElement, document.body]) this.#restyled.observe(element, { attributes: true });
        this.#load();
      }

      disconnectedCallback() {
        this.#listening.abort();
        this.#restyled.disconnect();
      }

      /** @param {string} name */
      attributeChangedCallback(name) {
        if (name === "src" && this.#frame.src) this.#load();
        else this.#sendTheme();
      }

      #load() {
        const url = new URL(this.getAttribute("src") ?? "", document.baseURI);
        if (!/^https?:$/.test(url.protocol) || !url.pathname.includes("/l/")) return;
        url.pathname = url.pathname.replace(/(\/embed)?\/?$/, "/embed");
        url.searchParams.set("theme", this.#theme());
        this.#frame.src = url.href;
      }

      /** However a site switches its theme, light text means a dark page. */
      #theme() {
        const paint = new OffscreenCanvas(1, 1).getContext("2d");
        if (!paint) return "light";
        paint.fillStyle = getComputedStyle(this).color;
        paint.fillRect(0, 0, 1, 1);
        const [red, green, blue] = paint.getImageData(0, 0, 1, 1).data;
        return this.getAttribute("theme") ?? (red + green + blue > 3 * 128 ? "dark" : "light");
      }

      #sendTheme() {
        this.#frame.contentWindow?.postMessage({ type: "isel-explorer:theme", theme: this.#theme() }, "*");
      }

      /** @param {MessageEvent} event */
      #resize({ source, data }) {
        if (source === this.#frame.contentWindow && data?.type === "isel-explorer:height") this.#frame.style.height = `${Number(data.height)}px`;
      }
    },
  );
}
