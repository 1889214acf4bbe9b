// Fetches the program, starts its window, and passes on what reaches the page from outside.

import { clipboardListeners } from "./clipboard.js";
import { element, hand, showFailure, showTraps } from "./host.js";
import { PROGRAM_BYTES } from "./size.js";
import { findLocks, openStorage, storageListeners } from "./storage.js";
import init, { Page } from "./teralife.js";
import { forWorkers } from "./workers.js";

/** With Ctrl, these are the window's keys, and would also be the browser's. */
const CTRL_KEYS = ["a", "d", "e", "g", "i", "l", "o", "r", "s", "y", "z"];
const FUNCTION_KEYS = ["F1", "F11"];
const STORAGE_FAILURE =
  "The browser's storage for this site is full or turned off, so your work lasts only until this page closes. " +
  "Save your worlds, and export Saved Patterns.";

/** The size is known from the build, because a server that compresses tells only the packed one. */
async function fetchProgram() {
  const response = await fetch("teralife_bg.wasm");
  if (!response.ok || !response.body) {
    throw new Error(`the server answered ${response.status}`);
  }
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      received += chunk.length;
      element("progress").setAttribute("value", String(received / PROGRAM_BYTES));
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

/**
 * @param {Page} page
 * @param {Event} event
 * @param {DataTransfer | null} data
 */
async function takeFiles(page, event, data) {
  const files = [...(data?.files ?? [])];
  if (files.length > 0) {
    event.preventDefault();
    event.stopPropagation();
    try {
      page.load(await hand(files));
    } catch (error) {
      page.report(error instanceof Error ? error.message : String(error));
    }
  }
}

/** @param {KeyboardEvent} event */
function keepFromBrowser(event) {
  const hasCtrl = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (FUNCTION_KEYS.includes(event.key) || (hasCtrl && CTRL_KEYS.includes(event.key.toLowerCase()))) {
    event.preventDefault();
  }
}

/**
 * eframe would take this for the mouse, and draw at once with what may be the first finger of a pinch. The touch follows.
 * @param {PointerEvent} event
 */
function keepFromWindow(event) {
  if (event.pointerType === "touch" || (event.pointerType === "pen" && "ontouchstart" in window)) {
    event.stopPropagation();
  }
}

async function start() {
  if (!navigator.gpu && !document.createElement("canvas").getContext("webgl2")) {
    throw new Error("it needs WebGPU or WebGL 2, and this browser has neither, or has them turned off.");
  }
  [forWorkers.program] = await Promise.all([WebAssembly.compileStreaming(fetchProgram()), openStorage()]);
  await init({ module_or_path: forWorkers.program });
  // Only some browsers tell. For the others, this guesses by whether the device is a phone.
  const guess = matchMedia("(pointer: coarse)").matches ? 2 : 8;
  forWorkers.gibibytes = "deviceMemory" in navigator ? Number(navigator.deviceMemory) : guess;
  await findLocks();
  const canvas = /** @type {HTMLCanvasElement} */ (element("window"));
  const engine = new URLSearchParams(location.search).get("engine") ?? "auto";
  const page = await Page.start(canvas, engine, location.hash.slice(1));
  element("cover").hidden = true;
  canvas.focus();
  storageListeners.changed = () => page.listSavedPatterns();
  storageListeners.failed = () => page.tell(STORAGE_FAILURE);
  clipboardListeners.read = (text) => page.paste(text);
  clipboardListeners.failed = (reason) => page.report(reason);
  // The site works without it.
  navigator.serviceWorker?.register("offline.js").catch(() => {});

  // These come before eframe's own listeners, which stop the events.
  const first = { capture: true };
  addEventListener("keydown", keepFromBrowser, first);
  addEventListener("pointerdown", keepFromWindow, first);
  addEventListener("drop", (event) => takeFiles(page, event, event.dataTransfer), first);
  addEventListener("paste", (event) => takeFiles(page, event, event.clipboardData), first);
  addEventListener("hashchange", () => location.hash && page.openLink(location.hash.slice(1)));
}

showTraps();
start().catch((error) => showFailure(`Teralife cannot start: ${error?.message ?? error}`));
