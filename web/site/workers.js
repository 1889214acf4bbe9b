// The page's end of its workers. `worker.js` is the other.

import { apply, fileListeners, tables } from "./files.js";
import { pictures } from "./gpu.js";

/**
 * What a worker is given. `ask` does for it what only the page can.
 * @type {{ program?: WebAssembly.Module, gibibytes?: number, ask: Record<string, (...values: any[]) => void> }}
 */
export const forWorkers = { ask: {} };

/** @type {Map<number, Worker>} */
const workers = new Map();
let workersStarted = 0;

/**
 * Gives its number.
 * @param {Uint8Array} role
 * @param {boolean} sharesFiles
 * @param {(bytes: Uint8Array) => void} receive
 */
export function startWorker(role, sharesFiles, receive) {
  const worker = new Worker("worker.js", { type: "module" });
  const { program, gibibytes, ask } = forWorkers;
  worker.postMessage({ start: { program, gibibytes, role: role.slice(), tables: sharesFiles ? tables : {} } });

  /** @param {import("./files.js").Change} change */
  function tellOf(change) {
    const [table, name, bytes] = change;
    // Copying a file that the user has handed over would keep the page waiting, so the worker takes its bytes.
    if (table === "handed" && bytes) {
      worker.postMessage({ change }, [bytes.buffer]);
      tables.handed.set(name, new Uint8Array());
    } else {
      worker.postMessage({ change });
    }
  }
  if (sharesFiles) {
    fileListeners.add(tellOf);
  }
  worker.onmessage = ({ data: { bytes, change, picture, call } }) => {
    if (bytes) {
      receive(bytes);
    } else if (change) {
      apply(change, tellOf);
    } else if (picture) {
      pictures.set(picture[0], picture[1]);
    } else {
      ask[call.name](...call.values);
    }
  };
  worker.onerror = (event) => ask.showFailure(`Teralife has stopped: ${event.message ?? "its worker cannot start"}.`);
  workers.set(++workersStarted, worker);
  return workersStarted;
}

/**
 * @param {number} number
 * @param {Uint8Array} view
 */
export function postToWorker(number, view) {
  const bytes = view.slice();
  workers.get(number)?.postMessage({ bytes }, [bytes.buffer]);
}

/** @param {number} number */
export function stopWorker(number) {
  const worker = workers.get(number);
  if (worker) {
    worker.onmessage = null;
    worker.terminate();
    workers.delete(number);
  }
}
