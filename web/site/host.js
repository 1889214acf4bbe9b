// What the page does for the program. Its twin is `crates/core/src/platform/browser/host.rs`.

import { askToPersist } from "./storage.js";

export { copyText, readClipboard } from "./clipboard.js";
export { isLocked, lock, storedFile, storedPaths, storeFile, unlock } from "./storage.js";
export { nextTask, sleep } from "./tasks.js";

/** As for a file on a desktop. */
const LARGEST_FILE = 2 ** 30;
const LARGEST_KEPT = 2 ** 26;

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Only some browsers tell. For the others, this guesses by whether the device is a phone. */
export function deviceGibibytes() {
  const guess = matchMedia("(pointer: coarse)").matches ? 2 : 8;
  return "deviceMemory" in navigator ? Number(navigator.deviceMemory) : guess;
}

/** Says what keeps the GPU engine from running here, if anything does. */
export function webGpuLack() {
  if (!navigator.gpu) {
    return isSecureContext ? "this browser has no WebGPU" : "WebGPU needs an https address";
  }
  if (!navigator.gpu.wgslLanguageFeatures?.has("readonly_and_readwrite_storage_textures")) {
    return "this browser's WebGPU cannot read storage textures";
  }
  return undefined;
}

/** @type {Map<string, Uint8Array>} */
const handed = new Map();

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
  for (const [name, bytes] of handed) {
    if (bytes.length > LARGEST_KEPT) {
      handed.delete(name);
    }
  }
  for (const file of files) {
    handed.set(file.name, new Uint8Array(await file.arrayBuffer()));
  }
  const names = files.map((file) => file.name);
  const index = names.find((name) => name.endsWith(".index"));
  const patterns = names.filter((name) => !name.endsWith(".rule"));
  return index ? [index] : patterns.length > 0 ? patterns : names.slice(0, 1);
}

/** @param {string} name */
export function handedFile(name) {
  return handed.get(name);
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

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const anchor = document.createElement("a");
  // With no type, some browsers add .txt to the name.
  anchor.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  // Nothing tells when the download has begun.
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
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

/** @param {string} message */
export function showFailure(message) {
  window.onbeforeunload = null;
  element("cover").hidden = false;
  element("progress").hidden = true;
  // The first failure is the cause of any others.
  element("failure").textContent ||= message;
}

export function toggleFullScreen() {
  // An iPhone has none for pages.
  if (document.fullscreenEnabled) {
    (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen()).catch(() => {});
  }
}
