// What the viewer's program asks of its worker. `../host.js` is the same for the window.

export { nextTask, sleep } from "../tasks.js";

/** A viewer has no files, and keeps nothing. */
export function handedFile() {}

export function storedFile() {}
