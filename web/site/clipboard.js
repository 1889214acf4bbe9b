// The clipboard. The program has its text only some frames after the key or the click that asked for it.

/** A write that was begun in a gesture waits this many milliseconds for its text. */
const PATIENCE = 5000;

/** What this page does with the clipboard's text, and with the reason why it cannot be used. */
export const clipboardListeners = { read(/** @type {string} */ _text) {}, failed(/** @type {string} */ _reason) {} };

/** @type {((text: string | undefined) => void) | undefined} */
let giveText;

/** Safari takes a write only during a gesture, but that may be of a promise. If none is kept, nothing changes. */
function beginWrite() {
  giveText?.(undefined);
  const text = new Promise((resolve, reject) => {
    const give = (/** @type {string | undefined} */ text) => {
      giveText = giveText === give ? undefined : giveText;
      text === undefined ? reject(new Error("nothing was copied")) : resolve(new Blob([text], { type: "text/plain" }));
    };
    giveText = give;
    setTimeout(() => give(undefined), PATIENCE);
  });
  const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  Promise.allSettled([text, written]).then(([given, taken]) => {
    if (given.status === "fulfilled" && taken.status === "rejected") {
      clipboardListeners.failed("The browser does not let this page write to the clipboard.");
    }
  });
}

/** @param {string} text */
export function copyText(text) {
  if (giveText) {
    giveText(text);
  } else if (!navigator.clipboard) {
    clipboardListeners.failed("The clipboard needs an https address.");
  } else {
    navigator.clipboard.writeText(text).catch(() => {
      for (const gesture of ["keydown", "pointerup"]) {
        addEventListener(gesture, beginWrite, { capture: true });
      }
      clipboardListeners.failed("The browser has refused the clipboard this time. Copy it again.");
    });
  }
}

/** A phone has no Ctrl+V. */
export async function readClipboard() {
  try {
    clipboardListeners.read(await navigator.clipboard.readText());
  } catch {
    clipboardListeners.failed("The browser does not let this page read the clipboard.");
  }
}
