// Runs the page's program a second time, for the worlds or for a search. `workers.js` starts it.

import { apply, fileListeners, tables } from "./files.js";
import { showTraps } from "./host.js";
import { initSync, Work } from "./teralife.js";
import { forWorkers } from "./workers.js";

/** @type {Work} */
let work;

/** @param {import("./files.js").Change} change */
function tellOf(change) {
  postMessage({ change });
}

addEventListener("message", ({ data: { start, bytes, change } }) => {
  if (start) {
    Object.assign(tables, start.tables);
    forWorkers.gibibytes = start.gibibytes;
    fileListeners.add(tellOf);
    initSync({ module: start.program });
    work = new Work(start.role);
  } else if (change) {
    apply(change, tellOf);
  } else {
    work.receive(bytes);
  }
});
showTraps();
