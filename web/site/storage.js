// The user's files, in IndexedDB. The program cannot wait for that, so it works on a copy in memory.

/** Each path begins so. It is `DATA_FOLDER` in `files.rs`. */
const FOLDER = "/teralife/";
const STORE = "files";

/** @type {Map<string, Uint8Array>} */
const files = new Map();
const otherPages = new BroadcastChannel("teralife-files");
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

/**
 * @param {string} path
 * @param {Uint8Array | undefined} bytes
 */
function setInMemory(path, bytes) {
  bytes ? files.set(path, bytes) : files.delete(path);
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
  otherPages.onmessage = ({ data: [path, bytes] }) => {
    setInMemory(path, bytes);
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

/** @param {string} path */
export function storedFile(path) {
  return files.get(path);
}

export function storedPaths() {
  return [...files.keys()];
}

/**
 * With no bytes, removes the file.
 * @param {string} path
 * @param {Uint8Array | undefined} view
 */
export function storeFile(path, view) {
  // The view is of the program's memory.
  const bytes = view?.slice();
  const isPattern = path.startsWith(`${FOLDER}patterns/`);
  setInMemory(path, bytes);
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

/** @type {Map<string, () => void>} */
const ownLocks = new Map();
/** Those of all pages, when they were last looked up. */
let allLocks = new Set();

/** Call as late as can be before the program starts, because after a reload the last page may have yet to let go. */
export async function findLocks() {
  const { held = [] } = (await navigator.locks?.query().catch(() => undefined)) ?? {};
  allLocks = new Set(held.map(({ name }) => name).filter((name) => !ownLocks.has(name ?? "")));
}

/** @param {string} path */
export function isLocked(path) {
  return ownLocks.has(path) || allLocks.has(path);
}

/**
 * Tells other pages that this one has a draft in use. Says whether that was free.
 * @param {string} path
 */
export function lock(path) {
  if (isLocked(path)) {
    return false;
  }
  const released = new Promise((resolve) => ownLocks.set(path, () => resolve(undefined)));
  navigator.locks?.request(path, () => released).catch(() => {});
  return true;
}

/** @param {string} path */
export function unlock(path) {
  ownLocks.get(path)?.();
  ownLocks.delete(path);
}
