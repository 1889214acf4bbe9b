// Keeping the stored files of `files.js` in IndexedDB, and their locks with the browser.

import { apply, fileListeners, tables } from "./files.js";

/** Each path begins so. It is `DATA_FOLDER` in `files.rs`. */
const FOLDER = "/teralife/";
const STORE = "files";

const files = tables.stored;
/**
 * What lets go of each of this page's locks.
 * @type {Map<string, () => void>}
 */
const releases = new Map();
/** @type {BroadcastChannel} */
let otherPages;
/** @type {IDBDatabase | undefined} */
let database;
let hasFailed = false;
let hasAskedToPersist = false;

/** What this page does when another has changed a file, and when one cannot be kept. */
export const storageListeners = { changed() {}, failed() {} };

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Writes all of them or none. A path with no bytes is removed.
 * @param {[string, Uint8Array | undefined][]} changes
 */
function write(changes) {
  return new Promise((resolve, reject) => {
    const transaction = /** @type {IDBDatabase} */ (database).transaction(STORE, "readwrite");
    for (const [path, bytes] of changes) {
      bytes ? transaction.objectStore(STORE).put(bytes, path) : transaction.objectStore(STORE).delete(path);
    }
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
    transaction.commit();
  });
}

async function load() {
  const opening = indexedDB.open("teralife");
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  database = await resultOf(opening);
  const store = database.transaction(STORE).objectStore(STORE);
  const [paths, contents] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  for (const [index, path] of paths.entries()) {
    files.set(String(path), contents[index]);
  }
}

/** Release 6273a8f kept the files in local storage, as base64. They leave that only once they are safely here. */
async function moveFromLocalStorage() {
  const paths = Object.keys(localStorage).filter((path) => path.startsWith(FOLDER) && !files.has(path));
  for (const path of paths) {
    files.set(
      path,
      Uint8Array.from(atob(localStorage[path]), (letter) => letter.charCodeAt(0)),
    );
  }
  if (paths.length > 0) {
    await write(paths.map((path) => [path, files.get(path)]));
    for (const path of paths) {
      localStorage.removeItem(path);
    }
    askToPersist();
  }
}

/** Call before the program starts. Without a database the files last as long as the page, and a write says so. */
export async function openStorage() {
  fileListeners.add(keep);
  otherPages = new BroadcastChannel("teralife-files");
  otherPages.onmessage = ({ data: [path, bytes] }) => {
    apply(["stored", path, bytes], keep);
    findLocks();
    if (path.startsWith(`${FOLDER}patterns/`)) {
      storageListeners.changed();
    }
  };
  await load().catch(() => {});
  await moveFromLocalStorage().catch(() => {});
}

/** Keeps the browser from clearing the files by itself. Firefox asks the user, so this waits for something of theirs. */
export function askToPersist() {
  if (!hasAskedToPersist) {
    hasAskedToPersist = true;
    navigator.storage?.persist();
  }
}

/**
 * Passes a change of this page's on to the browser.
 * @param {import("./files.js").Change} change
 */
function keep([table, path, bytes]) {
  if (table === "stored") {
    keepFile(path, bytes);
  } else if (table === "locks" && bytes) {
    const released = new Promise((resolve) => releases.set(path, () => resolve(undefined)));
    navigator.locks?.request(path, () => released).catch(() => {});
  } else if (table === "locks") {
    releases.get(path)?.();
    releases.delete(path);
  }
}

/**
 * @param {string} path
 * @param {Uint8Array | undefined} bytes
 */
function keepFile(path, bytes) {
  const isPattern = path.startsWith(`${FOLDER}patterns/`);
  if (isPattern) {
    askToPersist();
  }
  write([[path, bytes]]).then(
    () => otherPages.postMessage([path, bytes]),
    () => {
      // The tabs are written all the time, and are worth one message.
      if (isPattern || !hasFailed) {
        storageListeners.failed();
      }
      hasFailed = true;
    },
  );
}

/** Call as late as can be before the program starts, because after a reload the last page may have yet to let go. */
export async function findLocks() {
  const { held = [] } = (await navigator.locks?.query().catch(() => undefined)) ?? {};
  const others = new Set(held.map(({ name }) => name ?? "").filter((name) => !tables.locks.has(name)));
  for (const name of new Set([...others, ...tables.othersLocks.keys()])) {
    apply(["othersLocks", name, others.has(name) ? new Uint8Array() : undefined]);
  }
}
