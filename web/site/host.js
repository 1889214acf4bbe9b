// What the page does for the program. Its twin is `crates/core/src/platform/browser/host.rs`.

import { apply, tables } from "./files.js";
import { askToPersist } from "./storage.js";
import { forWorkers } from "./workers.js";

export { copyText, readClipboard } from "./clipboard.js";
export { handedFile, isLocked, lock, storedFile, storedPaths, storeFile, unlock } from "./files.js";
export { nextTask, sleep } from "./tasks.js";
export { postToWorker, startWorker, stopWorker } from "./workers.js";

/** As for a file on a desktop. */
const LARGEST_FILE = 2 ** 30;
const LARGEST_KEPT = 2 ** 26;
const IS_WORKER = !globalThis.document;

/**
 * Gives a function that a worker can call too.
 * @template {any[]} T
 * @param {string} name
 * @param {(...values: T) => void} work
 * @returns {(...values: T) => void}
 */
function onThePage(name, work) {
  forWorkers.ask[name] = /** @type {(...values: any[]) => void} */ (work);
  return IS_WORKER ? (...values) => postMessage({ call: { name, values } }) : work;
}

/** @param {Uint8Array} view */
export function postToPage(view) {
  const bytes = view.slice();
  postMessage({ bytes }, { transfer: [bytes.buffer] });
}

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

export function deviceGibibytes() {
  return forWorkers.gibibytes;
}

/** @type {string[]} */
const largeFiles = [];

/**
 * Reads files for the program, and gives the names of those to open. An index or a pattern may need the others,
 * and so may a later one, so only large files are forgotten.
 * @param {File[]} files
 */
export async function hand(files) {
  const large = files.find((file) => file.size > LARGEST_FILE);
  if (large) {
    throw new Error(`${large.name} is larger than the 1 GiB that a page takes.`);
  }
  for (const name of largeFiles.splice(0)) {
    apply(["handed", name, undefined]);
  }
  for (const file of files) {
    apply(["handed", file.name, new Uint8Array(await file.arrayBuffer())]);
    if (file.size > LARGEST_KEPT) {
      largeFiles.push(file.name);
    } else {
      // The page reads rule files and thumbnails itself.
      tables.handed.set(file.name, new Uint8Array(await file.arrayBuffer()));
    }
  }
  const names = files.map((file) => file.name);
  const index = names.find((name) => name.endsWith(".index"));
  const patterns = names.filter((name) => !name.endsWith(".rule"));
  return index ? [index] : patterns.length > 0 ? patterns : names.slice(0, 1);
}

/** Gives what `hand` does, or nothing if the user cancels. */
export function pickFiles() {
  const input = document.createElement("input");
  input.type = "file";
  input.multiple = true;
  return new Promise((resolve) => {
    input.onchange = () => resolve(input.files?.length ? hand([...input.files]) : []);
    input.oncancel = () => resolve([]);
    input.click();
  });
}

const downloadBlob = onThePage("download", (/** @type {string} */ name, /** @type {Blob} */ blob) => {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(blob);
  anchor.download = name;
  anchor.click();
  // Nothing tells when the download has begun.
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
});

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  // With no type, some browsers add .txt to the name.
  downloadBlob(name, new Blob([bytes], { type: "application/octet-stream" }));
}

/**
 * Settings are in local storage, beside eframe's.
 * @param {string} key
 */
export function setting(key) {
  return localStorage.getItem(key);
}

/**
 * @param {string} key
 * @param {string} text
 */
export function keepSetting(key, text) {
  try {
    localStorage.setItem(key, text);
  } catch {
    throw new Error("the browser's storage for this site is full or turned off");
  }
}

/**
 * @param {Element} holder
 * @param {string} text
 */
function setText(holder, text) {
  // A screen reader would say it again.
  if (holder.textContent !== text) {
    holder.textContent = text;
  }
}

/**
 * @param {string} title
 * @param {string} status
 * @param {string} message
 * @param {boolean} asksBeforeLeaving
 */
export function showState(title, status, message, asksBeforeLeaving) {
  if (document.title !== title) {
    document.title = title;
  }
  setText(element("status"), status);
  setText(element("message"), message);
  if (asksBeforeLeaving) {
    askToPersist();
  }
  window.onbeforeunload = asksBeforeLeaving ? (event) => event.preventDefault() : null;
}

/**
 * Gives the whole of a link. It leaves out this page's choice of engine.
 * @param {string} fragment
 */
export function linkTo(fragment) {
  return `${location.origin}${location.pathname}#${fragment}`;
}

/** A link's world is kept with the tabs once it is open, and a reload must not go back to how it began. */
export function forgetLink() {
  if (location.hash) {
    history.replaceState(null, "", location.pathname + location.search);
  }
}

export const showFailure = onThePage("showFailure", (/** @type {string} */ message) => {
  window.onbeforeunload = null;
  element("cover").hidden = false;
  element("progress").hidden = true;
  // The first failure is the cause of any others.
  element("failure").textContent ||= message;
});

/** After a trap, the program's state cannot be trusted. */
export function showTraps() {
  addEventListener("error", (event) => {
    if (event.error instanceof WebAssembly.RuntimeError) {
      showFailure("Teralife has stopped, perhaps because this tab has no more memory. Reload the page to go on.");
    }
  });
}

export function toggleFullScreen() {
  // An iPhone has none for pages.
  if (document.fullscreenEnabled) {
    (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen()).catch(() => {});
  }
}
