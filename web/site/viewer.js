// <teralife-viewer>, which plays the pattern that is its text. Its world is in `viewer/worker.js`.

/**
 * @typedef {[number, number, number, number]} Colour
 * @typedef {{ text: string, pixel: [number, number], size: number, angle: number, alignment: number, ink: Colour,
 *   plate: Colour }} Caption
 * @typedef {{ generation: string, population: string, isRunning: boolean, isStarting: boolean, notices: string[],
 *   captions: Caption[] }} State
 * @typedef {{ picture: ImageBitmap, state: State } | { failure: string }} Answer
 * @typedef {import("./viewer/worker.js").Action} Action
 */

/** The clock goes on by no more than so many seconds at once. */
const LONGEST_TICK = 0.1;
/** A picture is shaded on the CPU, so it gets no more pixels than this. */
const MOST_PIXELS = 1_500_000;
/** As in `caption.rs`. */
const [LEADING, PADDING] = [1.15, 0.3];

/** Each icon is a path of lines in a square of 16. */
const PAUSE = "M5 3v10M11 3v10";
const ICONS = {
  Run: "M5 3l8 5-8 5z",
  Step: "M4 3l6 5-6 5zM13 3v10",
  Reset: "M12 3L6 8l6 5zM3 3v10",
  Slower: "M8 4L4 8l4 4M13 4L9 8l4 4",
  Faster: "M8 4l4 4-4 4M3 4l4 4-4 4",
  "Zoom out": "M3 8h10",
  "Zoom in": "M3 8h10M8 3v10",
  Fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  "Open in Teralife": "M9 2h5v5M14 2L7 9M12 10v4H2V4h4",
};

// A page's policy may forbid inline styles, and lets a sheet like this through.
const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host { display: inline-flex; flex-direction: column; width: 480px; max-width: 100%; height: 360px; contain: strict;
    vertical-align: top; border-radius: 6px; box-shadow: 0 0 0 1px #8886; background: #1a1a20; color: #ddd;
    font: 12px system-ui, sans-serif; }
  :host([hidden]) { display: none; }
  canvas { flex: 1; min-height: 0; width: 100%; cursor: grab; }
  p { position: absolute; margin: 8px; padding: 4px 8px; border-radius: 4px; background: #1a1a20e0;
    overflow-wrap: anywhere; pointer-events: none; }
  p:empty { display: none; }
  div { display: flex; align-items: center; padding: 0 2px; }
  button, a { flex: none; padding: 8px 7px; border: 0; background: none; color: inherit; cursor: pointer; }
  button:hover, a:hover { color: #4fd8b8; }
  svg { display: block; width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.5;
    stroke-linecap: round; stroke-linejoin: round; }
  span { flex: 1; overflow: hidden; text-align: right; text-overflow: ellipsis; white-space: nowrap;
    font-variant-numeric: tabular-nums; }
`);

/** @type {Map<number, (answer: Answer) => void>} */
const awaited = new Map();
/** @type {Worker | undefined} */
let worker;
/** @type {Answer | undefined} */
let workerFailure;
let lastId = 0;

function startWorker() {
  const address = new URL("viewer/worker.js", import.meta.url);
  // A worker must be of the page's own origin, but may import from another.
  const importer = new Blob([`import ${JSON.stringify(address)}`], { type: "text/javascript" });
  const started = new Worker(address.origin === origin ? address : URL.createObjectURL(importer), { type: "module" });
  started.onmessage = ({ data }) => awaited.get(data.id)?.(data);
  started.onerror = () => {
    workerFailure = { failure: "the viewer's program cannot be loaded" };
    for (const answer of awaited.values()) {
      answer(workerFailure);
    }
  };
  return started;
}

/**
 * @param {import("./viewer/worker.js").Turn} turn
 * @returns {Promise<Answer>}
 */
async function ask(turn) {
  worker ??= startWorker();
  worker.postMessage(turn);
  /** @type {Answer} */
  const answer = workerFailure ?? (await new Promise((resolve) => awaited.set(turn.id, resolve)));
  awaited.delete(turn.id);
  return answer;
}

const inView = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    /** @type {Viewer} */ (target).setInView(isIntersecting);
  }
});
const resized = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    /** @type {Viewer} */ (target).act();
  }
});

/**
 * @template {"button" | "a"} Tag
 * @param {Tag} tag
 * @param {keyof typeof ICONS} name
 */
function control(tag, name) {
  const [svg, path] = ["svg", "path"].map((part) => document.createElementNS("http://www.w3.org/2000/svg", part));
  const element = Object.assign(document.createElement(tag), { title: name, ariaLabel: name });
  svg.setAttribute("viewBox", "0 0 16 16");
  path.setAttribute("d", ICONS[name]);
  element.appendChild(svg).append(path);
  return element;
}

/** @param {Colour} colour */
function css([red, green, blue, alpha]) {
  return `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Caption} caption
 */
function drawCaption(context, { text, pixel, size, angle, alignment, ink, plate }) {
  context.setTransform(new DOMMatrix().translate(...pixel).rotate(angle));
  Object.assign(context, { font: `${size}px system-ui, sans-serif`, textBaseline: "middle" });
  const lines = text.split("\n").map((line) => ({ line, width: context.measureText(line).width }));
  const widest = Math.max(...lines.map(({ width }) => width));
  for (const [row, { line, width }] of lines.entries()) {
    const [left, middle] = [(widest - width) * alignment - widest / 2, row * LEADING * size];
    context.fillStyle = css(plate);
    context.fillRect(left - PADDING * size, middle - (LEADING * size) / 2, width + 2 * PADDING * size, LEADING * size);
    context.fillStyle = css(ink);
    context.fillText(line, left, middle);
  }
  context.resetTransform();
}

class Viewer extends HTMLElement {
  #canvas = Object.assign(document.createElement("canvas"), { role: "img", ariaLabel: "A pattern of Life" });
  #message = Object.assign(document.createElement("p"), { role: "status" });
  #counts = document.createElement("span");
  #runButton = control("button", "Run");
  #link = Object.assign(control("a", "Open in Teralife"), { target: "_blank", rel: "noopener" });

  /** It is 0 while the worker has no world for it. */
  #id = 0;
  /** @type {Action[]} */
  #actions = [];
  #speed = 1;
  #isInView = false;
  #isWanted = false;
  #isTurning = false;

  constructor() {
    super();
    const [root, bar] = [this.attachShadow({ mode: "open" }), document.createElement("div")];
    /** @type {[keyof typeof ICONS, () => void][]} */
    const buttons = [
      ["Step", () => this.act(["step"])],
      ["Reset", () => this.act(["reset"])],
      ["Slower", () => this.#changeSpeed(0.5)],
      ["Faster", () => this.#changeSpeed(2)],
      ["Zoom out", () => this.#zoom(0.5)],
      ["Zoom in", () => this.#zoom(2)],
      ["Fit", () => this.act(["fit"])],
    ];
    this.#runButton.onclick = () => this.act(["toggle"]);
    const others = buttons.map(([name, onclick]) => Object.assign(control("button", name), { onclick }));
    bar.append(this.#runButton, ...others, this.#counts, this.#link);
    root.adoptedStyleSheets = [STYLE];
    root.append(this.#canvas, this.#message, bar);
    this.#takePointer();
  }

  connectedCallback() {
    inView.observe(this);
    resized.observe(this);
  }

  disconnectedCallback() {
    inView.unobserve(this);
    resized.unobserve(this);
    this.setInView(false);
    if (!this.#isTurning) {
      this.#dropWorld();
    }
  }

  /** @param {boolean} isInView */
  setInView(isInView) {
    this.#isInView = isInView;
    this.act();
  }

  /**
   * Asks for a new picture, after any action.
   * @param {Action[]} actions
   */
  act(...actions) {
    this.#actions.push(...actions);
    this.#isWanted = true;
    if (this.#isInView && !this.#isTurning) {
      this.#takeTurns();
    }
  }

  /** The wheel, the keys and a finger's drag stay the page's. */
  #takePointer() {
    const canvas = this.#canvas;
    let last = [0, 0];
    /** @param {MouseEvent} event */
    const pixelOf = (event) => [event.offsetX, event.offsetY].map((side) => Math.round(side * this.#density()));
    canvas.onpointerdown = (event) => {
      if (event.pointerType !== "touch" && event.button === 0) {
        canvas.setPointerCapture(event.pointerId);
        last = pixelOf(event);
      }
    };
    canvas.onpointermove = (event) => {
      if (event.pointerType !== "touch" && canvas.hasPointerCapture(event.pointerId)) {
        const [x, y] = pixelOf(event);
        this.act(["pan", last[0] - x, last[1] - y]);
        last = [x, y];
      }
    };
    canvas.ondblclick = (event) => this.#zoom(event.shiftKey ? 0.5 : 2, pixelOf(event));
  }

  /**
   * @param {number} factor
   * @param {number[]} pixel
   */
  #zoom(factor, [x, y] = [this.#canvas.width >> 1, this.#canvas.height >> 1]) {
    this.act(["zoom", factor, x, y]);
  }

  /** @param {number} factor */
  #changeSpeed(factor) {
    this.#speed = Math.min(Math.max(this.#speed * factor, 1 / 64), 2 ** 40);
    this.act();
  }

  #density() {
    const points = this.#canvas.clientWidth * this.#canvas.clientHeight;
    return Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / points));
  }

  /** Forums put `<br>` for the ends of lines. */
  #text() {
    const copy = document.createElement("div");
    copy.append(...[...this.childNodes].map((node) => node.cloneNode(true)));
    for (const end of copy.querySelectorAll("br")) {
      end.replaceWith(end.nextSibling?.textContent?.startsWith("\n") ? "" : "\n");
    }
    // The page's indentation is no part of a pattern that is drawn with spaces.
    const lines = copy.textContent.replaceAll("\u00a0", " ").split("\n");
    const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
    return lines
      .map((line) => line.slice(indent))
      .join("\n")
      .replace(/^\n+/, "")
      .trimEnd();
  }

  #dropWorld() {
    worker?.postMessage({ id: this.#id, isGone: true });
    this.#id = 0;
  }

  async #takeTurns() {
    this.#isTurning = true;
    let last = await new Promise(requestAnimationFrame);
    for (let seconds = 0; this.#isWanted && this.#isInView; ) {
      this.#isWanted = false;
      const text = this.#id === 0 ? this.#text() : "";
      if (this.#id === 0) {
        this.#id = ++lastId;
        this.#link.href = new URL(`./#pattern=${encodeURIComponent(text.toWellFormed())}`, import.meta.url).href;
      }
      const density = this.#density();
      const [width, height] = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((side) =>
        Math.max(Math.round(side * density), 1),
      );
      const actions = this.#actions.splice(0);
      const answer = await ask({ id: this.#id, text, actions, seconds, size: [width, height, density] });
      const now = await new Promise(requestAnimationFrame);
      [seconds, last] = [Math.min((now - last) / 1000, LONGEST_TICK) * this.#speed, now];
      if ("failure" in answer) {
        // Any button then starts it anew.
        this.#say(answer.failure);
        this.#dropWorld();
        break;
      }
      this.#show(answer.picture, answer.state, actions.length > 0);
      this.#isWanted ||= answer.state.isRunning || answer.state.isStarting;
    }
    this.#isTurning = false;
    if (!this.isConnected) {
      this.#dropWorld();
    }
  }

  /** @param {string} text */
  #say(text) {
    this.#message.textContent = text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
  }

  /**
   * @param {ImageBitmap} picture
   * @param {State} state
   * @param {boolean} hasActed
   */
  #show(picture, { generation, population, isRunning, notices, captions }, hasActed) {
    const context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    if (this.#canvas.width !== picture.width || this.#canvas.height !== picture.height) {
      Object.assign(this.#canvas, { width: picture.width, height: picture.height });
    }
    context.drawImage(picture, 0, 0);
    picture.close();
    for (const caption of captions) {
      drawCaption(context, caption);
    }
    const [shownGeneration, shownPopulation] = [generation, population].map((count) =>
      BigInt(count).toLocaleString("en"),
    );
    const speed = this.#speed === 1 ? "" : ` · ${this.#speed < 1 ? `÷${1 / this.#speed}` : `×${this.#speed}`}`;
    this.#counts.textContent = `Gen ${shownGeneration} · Pop ${shownPopulation}${speed}`;
    const name = isRunning ? "Pause" : "Run";
    if (this.#runButton.title !== name) {
      Object.assign(this.#runButton, { title: name, ariaLabel: name });
      this.#runButton.querySelector("path")?.setAttribute("d", isRunning ? PAUSE : ICONS.Run);
    }
    if (notices.length > 0 || hasActed) {
      this.#say(notices.join("; "));
    }
  }
}

// A page may name this script once for each post.
if (!customElements.get("teralife-viewer")) {
  customElements.define("teralife-viewer", Viewer);
}
