// Runs the worlds of all the viewers of a page, so that no pattern can hold up the page itself.

import init, { Player } from "./teralife.js";

/**
 * @typedef {["toggle" | "step" | "reset" | "fit"] | ["pan", number, number] | ["zoom", number, number, number]} Action
 * @typedef {{ id: number, text: string, actions: Action[], seconds: number, size: [number, number, number] }} Turn
 */

const ready = init({ module_or_path: new URL("teralife_bg.wasm", import.meta.url) });
/** @type {Map<number, Player>} */
const players = new Map();

/** @param {Turn} turn */
async function take({ id, text, actions, seconds, size }) {
  await ready;
  const player = players.get(id) ?? (await Player.open(text));
  players.set(id, player);
  for (const action of actions) {
    if (action[0] === "pan") {
      player.pan(action[1], action[2]);
    } else if (action[0] === "zoom") {
      player.zoom(action[1], action[2], action[3]);
    } else {
      await player[action[0]]();
    }
  }
  const pixels = /** @type {Uint8Array<ArrayBuffer>} */ (await player.picture(seconds, ...size));
  const picture = await createImageBitmap(new ImageData(new Uint8ClampedArray(pixels.buffer), size[0], size[1]));
  postMessage({ id, picture, state: JSON.parse(player.state()) }, { transfer: [picture] });
}

// A viewer sends its next turn only when its last has been answered.
addEventListener("message", ({ data }) => {
  if (data.isGone) {
    players.get(data.id)?.free();
    players.delete(data.id);
  } else {
    take(data).catch((error) => postMessage({ id: data.id, failure: String(error?.message ?? error) }));
  }
});
