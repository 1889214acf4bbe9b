// The files as the program sees them. It cannot wait for a disk, so the page and its worker each have them in memory,
// and tell each other of every change.

/**
 * Each has bytes by a path or a name, and a lock's are empty. `locks` are this page's, and `othersLocks` those that
 * other pages had when they were last looked up.
 * @typedef {"stored" | "handed" | "locks" | "othersLocks"} Table
 * @typedef {[table: Table, key: string, bytes: Uint8Array | undefined]} Change
 * @type {Record<Table, Map<string, Uint8Array>>}
 */
export const tables = { stored: new Map(), handed: new Map(), locks: new Map(), othersLocks: new Map() };

/**
 * They hear of each change, except the one that has brought it.
 * @type {Set<(change: Change) => void>}
 */
export const fileListeners = new Set();

/**
 * With no bytes, it removes the key.
 * @param {Change} change
 * @param {(change: Change) => void} [source]
 */
export function apply(change, source) {
  const [table, key, bytes] = change;
  bytes ? tables[table].set(key, bytes) : tables[table].delete(key);
  for (const listener of fileListeners) {
    if (listener !== source) {
      listener(change);
    }
  }
}

/** @param {string} name */
export function handedFile(name) {
  return tables.handed.get(name);
}

/** @param {string} path */
export function storedFile(path) {
  return tables.stored.get(path);
}

export function storedPaths() {
  return [...tables.stored.keys()];
}

/**
 * With no bytes, removes the file.
 * @param {string} path
 * @param {Uint8Array | undefined} view
 */
export function storeFile(path, view) {
  // The view is of the program's memory.
  apply(["stored", path, view?.slice()]);
}

/** @param {string} path */
export function isLocked(path) {
  return tables.locks.has(path) || tables.othersLocks.has(path);
}

/**
 * Tells other pages that this one has a draft in use. Says whether that was free.
 * @param {string} path
 */
export function lock(path) {
  const isFree = !isLocked(path);
  if (isFree) {
    apply(["locks", path, new Uint8Array()]);
  }
  return isFree;
}

/** @param {string} path */
export function unlock(path) {
  apply(["locks", path, undefined]);
}
