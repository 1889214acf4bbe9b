// The built site, in Chromium or Firefox. `scripts/test` builds what this needs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, gzippedSize, IS_FIREFOX, native, passForACard, SITE, scratch, visitor } from "./visitor.js";

const GLIDER = "#N <img src=x onerror=alert(1)>\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";

/** These need what only Chromium lets a test do, or a quick GPU. */
const testInChromium = IS_FIREFOX ? () => {} : test;

/** Each as a link and as flags. No side ends on a tile's edge. */
const SOUPS = [
  ["seed=12&size=150x140&rule=WireWorld", "--seed 12 -g 150x140 --rule WireWorld"],
  ["seed=7&size=300x200&scheme=hybrid", "--seed 7 -g 300x200 --scheme hybrid"],
  ["seed=6&size=300x200", "--seed 6 -g 300x200"],
  ["seed=8&size=150x140&topology=open", "--seed 8 -g 150x140 --topology open"],
  ["seed=9&rule=B2n3/S23-q:K150*,140&scheme=rainbow", "--seed 9 --rule B2n3/S23-q:K150*,140 --scheme rainbow"],
  ["seed=10&size=150x140&rule=345/2/4", "--seed 10 -g 150x140 --rule 345/2/4"],
  ["seed=11&size=150x140&rule=R2,C0,S6-9,B7-8", "--seed 11 -g 150x140 --rule R2,C0,S6-9,B7-8"],
];

async function checkSoups(user, query, engine) {
  for (const [index, [link, flags]] of SOUPS.entries()) {
    const generation = String(70 + index);
    await user.opens(`${query}#${link}&generation=${generation}`, new RegExp(`Generation ${generation},.*paused`));
    await user.sees(engine);
    assert.equal(await user.digest(), native(...flags.split(" "), "-n", generation).digest, link);
  }
}

test("soups reach the desktop's digests on WebGPU, and water ripples there", async (t) => {
  const user = await visitor(t, { hasWebGpu: true });
  await checkSoups(user, "?engine=gpu", /on gpu/);
  await user.presses("w", "n");
  await user.sees(/Generation 77,.*paused/);
});

test("a card's pictures reach the page as bitmaps, and look as the CPU's do", async (t) => {
  const screens = [];
  for (const engine of ["gpu", "cpu"]) {
    const user = await visitor(t, { hasWebGpu: true, inWorker: [passForACard] });
    await user.page.addInitScript(() => {
      // Firefox also runs this where there is no WebGPU.
      if (!("GPUQueue" in globalThis)) {
        return;
      }
      const copy = GPUQueue.prototype.copyExternalImageToTexture;
      GPUQueue.prototype.copyExternalImageToTexture = function (...values) {
        window.hasBitmap = true;
        copy.apply(this, values);
      };
    });
    await user.opens(`?engine=${engine}#seed=7&size=256&scheme=hybrid&view=0,0,4&generation=0`);
    await user.sees(new RegExp(`on ${engine}`));
    screens.push(await user.looksAt({ x: 150, y: 120, width: 200, height: 200 }));
    assert.equal(await user.page.evaluate(() => window.hasBitmap === true), engine === "gpu");
  }
  assert.ok(screens[0].equals(screens[1]));
});

testInChromium("kernels are compiled in the background, and a deeper one joins the run", async (t) => {
  function notePipelines() {
    globalThis.calls = { createComputePipeline: [], setPipeline: [] };
    for (const [name, labels] of Object.entries(calls)) {
      const { prototype } = name === "setPipeline" ? GPUComputePassEncoder : GPUDevice;
      const original = prototype[name];
      prototype[name] = function (value) {
        labels.push(value.label);
        return original.call(this, value);
      };
    }
  }
  const user = await visitor(t, { hasWebGpu: true, inWorker: [notePipelines], viewport: { width: 320, height: 240 } });
  await user.opens("?engine=gpu#seed=6&size=512&generation=1e9", /Generation [1-9].*running/);
  const [worker] = user.page.workers();
  // Its check takes 48 passes, and the rest are on the world.
  await user.waitsFor(() =>
    worker.evaluate(() => calls.setPipeline.filter((label) => label.includes("-d4-")).length > 56),
  );
  await user.presses("Space");
  await user.sees(/paused/);
  assert.deepEqual(await worker.evaluate(() => calls.createComputePipeline), ["tick"]);
  const [generation] = (await user.page.locator("#status").textContent()).match(/\d+/);
  assert.equal(await user.digest(), native("--seed", "6", "-g", "512", "-n", generation).digest);
});

test("a world starts on the CPU where read-backs lag as Firefox's do, and else on the card", async (t) => {
  function lag() {
    const { mapAsync } = GPUBuffer.prototype;
    GPUBuffer.prototype.mapAsync = async function (...values) {
      await Promise.all([mapAsync.apply(this, values), new Promise((resolve) => setTimeout(resolve, 100))]);
    };
  }
  function answerAtOnce() {
    // The software adapter's own delays must not count, so the first moments take no time.
    const now = performance.now.bind(performance);
    const { mapAsync } = GPUBuffer.prototype;
    let readBacks = 0;
    GPUBuffer.prototype.mapAsync = function (...values) {
      readBacks++;
      return mapAsync.apply(this, values);
    };
    performance.now = () => (readBacks < 2 ? 0 : now());
  }
  for (const [speed, engine] of [
    [IS_FIREFOX ? () => {} : lag, /on cpu/],
    [answerAtOnce, /on gpu/],
  ]) {
    const user = await visitor(t, { hasWebGpu: true, inWorker: [passForACard, speed] });
    await user.opens("#seed=7&size=256&generation=0", /population [1-9].*paused/);
    await user.sees(engine);
  }
});

/** From then on, `losesGpu` takes the GPU away. */
function makeGpuFragile() {
  // The blank page before the site has none.
  if (!globalThis.GPUAdapter) {
    return;
  }
  const channel = new BroadcastChannel("lose");
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    // A device that is merely destroyed counts as closed on purpose.
    const lost = new Promise((resolve) =>
      channel.addEventListener("message", () => resolve({ reason: "unknown", message: "reset" })),
    );
    return Object.defineProperty(device, "lost", { value: lost });
  };
}

async function losesGpu({ page }) {
  await page.evaluate(() => new BroadcastChannel("lose").postMessage(""));
  await page.waitForTimeout(1000);
}

test("a world whose GPU is lost goes on with its edits on the CPU", async (t) => {
  const user = await visitor(t, { hasWebGpu: true, inWorker: [makeGpuFragile] });
  await user.opens("?engine=gpu#pattern=block&generation=0");
  await user.hasKept((worlds) => worlds.length === 1);
  const draftIn = (files) => Object.entries(files).find(([path]) => path.endsWith(".tlife"))?.[1];
  const before = draftIn(await user.stored());
  await user.page.mouse.click(150, 200);
  await user.sees(/population 5, paused.*on gpu/);
  await user.hasKept((_, files) => draftIn(files) !== before);
  await losesGpu(user);
  await user.presses("-");
  await user.sees(/population 5, paused.*on cpu/);
  await user.presses("n");
  await user.sees(/Generation 1, population 4, paused/);
});

test("a worker that fails is told of", async (t) => {
  const { page } = await visitor(t, {
    inWorker: [() => addEventListener("message", () => reportError("it broke"))],
    expects: /it broke/,
  });
  await page.goto(ADDRESS);
  await page.locator("#failure", { hasText: /has stopped.*it broke/ }).waitFor();
});

test("after the page's own GPU is lost it says so, and a reload brings the edits back", async (t) => {
  const user = await visitor(t, { hasWebGpu: true });
  await user.page.addInitScript(makeGpuFragile);
  await user.opens("?engine=cpu#pattern=block&generation=0");
  await user.page.mouse.click(150, 200);
  await user.sees(/population 5, paused/);
  await losesGpu(user);
  await user.page.mouse.move(200, 200);
  await user.sees(/GPU failed.*Reload the page/, "failure");
  await user.hasKept((worlds) => worlds[0]?.has_unsaved_edits);
  await user.page.reload();
  await user.sees(/population 5, paused/);
});

test("without WebGPU they reach them on the CPU, and the page says so", async (t) => {
  const user = await visitor(t);
  await user.page.goto(ADDRESS);
  await user.sees(/This browser has no WebGPU, so this runs on the CPU/, "message");
  await user.sees(/Generation [1-9].*running/);
  await checkSoups(user, "", /on cpu: WebAssembly SIMD/);
});

test("HashLife takes a pattern a billion generations on, and an endless run can be stopped", async (t) => {
  const user = await visitor(t);
  const { population } = native("breeder", "-n", "1e9", "--engine", "hashlife");
  await user.opens("#pattern=breeder&generation=1e9", new RegExp(`1000000000, population ${population}, paused`));
  await user.sees(/on hashlife/);
  await user.presses("b");
  await user.sees(/Generation 999999999,.*paused/);
  await user.opens("#seed=1&size=1500&topology=open&generation=1e15", /Generation [1-9]\d{0,5},.*running/);
  await user.presses("Space");
  await user.sees(/paused/);
});

test("a search runs beside the world, and a click on a find opens its soup", async (t) => {
  const user = await visitor(t, { viewport: { width: 1280, height: 800 } });
  await user.opens("#pattern=soup:k_teralife0&generation=0", /population 126, paused/);
  // These are the tab, its button, and the first row. A search that a second round stops keeps its rows.
  for (let rounds = 0; rounds < 100 && (await user.page.title()).includes("k_teralife0"); rounds++) {
    for (const y of [65, 208, 296]) {
      await user.page.mouse.click(1235, y, { delay: 100 });
      await user.page.waitForTimeout(700);
    }
  }
  await user.sees(/running/);
  assert.match(await user.page.title(), /^soup:C1:k_\w{12}\d+/);
});

test("a pasted RLE runs, its name stays text, and its link brings back the world and the view", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  await user.pastes(GLIDER);
  await user.presses("Control+Enter");
  await user.sees(/population 5, paused/);
  assert.match(await user.page.title(), /^<img src=x onerror=alert\(1\)>/);
  await user.presses("Escape", "Space");
  await user.sees(/Generation [1-9]\d+, population 5, running/);
  await user.presses("Space", "-", "ArrowLeft");
  await user.sees(/paused/);
  const link = await user.copiesLink();
  assert.equal(user.page.url(), ADDRESS);

  const friend = await visitor(t);
  await friend.opens(link, /population 5, paused/);
  assert.equal(await friend.copiesLink(), link);
  assert.equal(await friend.digest(), await user.digest());
  await friend.page.goto(link.slice(0, -20));
  await friend.sees(/cut short/, "message");
});

test("a saved pattern and the theme survive a reload", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  await user.pastes("3o$o2bo$4o!");
  await user.answers("Control+Shift+S", "Käfer");
  await user.sees(/"Käfer" is in Saved Patterns/, "message");
  await user.presses("d");
  await user.page.waitForFunction(() => localStorage.getItem("preferences")?.includes("is_dark:Some(true)"));
  await user.hasKept((worlds) => worlds.length === 1);

  await user.page.reload();
  await user.sees(/population 4, paused/);
  await user.answers("Control+l", "käfer");
  await user.presses("Control+Enter");
  await user.sees(/population 9, paused/);
  // D would make a window dark that had forgotten that it was.
  await user.presses("d");
  await user.page.waitForFunction(() => localStorage.getItem("preferences")?.includes("is_dark:Some(false)"));
});

test("unsaved edits are offered after a reload, although another world has replaced theirs", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  await user.page.mouse.click(150, 200);
  await user.sees(/population 5, paused/);
  await user.pastes(`${ADDRESS}#pattern=blinker&generation=0`);
  await user.sees(/population 3, paused/);
  await user.hasKept((worlds, files) => worlds.length === 1 && Object.keys(files).length === 3);

  await user.page.reload();
  await user.sees(/Unsaved edits were kept/, "message");
  await user.sees(/population 3, paused/);
});

test("tabs come back with their edits and their runs, and another page leaves them alone", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=glider&generation=40");
  await user.does("Duplicate");
  await user.hasKept((worlds) => worlds.length === 2);
  await user.page.mouse.click(150, 200);
  await user.sees(/Generation 40, population 6, paused/);
  await user.hasKept((worlds) => worlds[1].has_unsaved_edits);
  const digest = await user.digest();
  await user.presses("n");
  await user.hasKept((worlds) => worlds[1].generation === 41);

  const other = await user.inAnotherPage();
  await other.opens("#pattern=blinker&generation=0", /population 3, paused/);
  await other.hasKept((worlds) => worlds.length === 3);
  await other.page.close();

  await user.presses("b");
  await user.hasKept((worlds) => worlds.map((world) => world.generation).join() === "40,40,0");
  await user.page.reload();
  await user.sees(/Generation 40, population 6, paused/);
  assert.equal(await user.digest(), digest);
  for (const expected of [/population 3, paused/, /Generation 40, population 5, paused/]) {
    await user.does("Next tab");
    await user.sees(expected);
  }
  await user.does("Close other tabs");
  await user.hasKept((worlds, files) => worlds.length === 1 && Object.keys(files).length === 2);
});

test("two worlds are compared in the worker, and a copy goes from one to the other", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=glider&generation=0");
  await user.presses("Control+a", "Control+c");
  await user.does("What if");
  await user.sees(/Draw a change/, "message");
  await user.presses("n", "n");
  await user.sees(/Generation 2, population 5, paused/);
  // An earlier Escape could have cancelled the copy.
  await user.presses("Escape", "v");
  await user.page.mouse.click(150, 200);
  await user.sees(/Generation 2, population 10, paused/);
  await user.does("Next tab");
  await user.sees(/Generation 2, population 5, paused/);
});

test("a pattern that another page saves is listed, and all of them go into one download", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  const other = await user.inAnotherPage();
  await other.opens("#pattern=block&generation=0");
  await other.pastes("3o$o2bo$4o!");
  await other.answers("Control+Shift+S", "Beetle");
  await other.hasKept((_, files) => Object.keys(files).some((path) => path.includes("Beetle")));

  await user.page.bringToFront();
  await user.answers("Control+l", "beetle");
  await user.presses("Control+Enter");
  await user.sees(/population 9, paused/);
  const archive = await user.downloads(async () => {
    await user.presses("/");
    await user.page.locator("input:focus").waitFor({ state: "attached" });
    await user.page.keyboard.type("Export Saved");
    await user.presses("Enter");
    await user.page.waitForTimeout(1000);
    await user.presses("Enter");
  });
  assert.equal(native(archive, "-n", "0").population, 9);
});

test("full storage is told of, and the pattern can still be used", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  await user.hasKept((worlds) => worlds.length === 1);
  await user.page.evaluate(() => {
    IDBTransaction.prototype.commit = IDBTransaction.prototype.abort;
  });
  await user.pastes("3o$o2bo$4o!");
  await user.answers("Control+Shift+S", "Beetle");
  await user.sees(/storage for this site is full/, "message");
  await user.pastes("o!");
  await user.answers("Control+l", "beetle");
  await user.presses("Control+Enter");
  await user.sees(/population 9, paused/);
});

test("after one visit the site works offline", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  await user.page.evaluate(() => navigator.serviceWorker.ready);
  await user.page.close();
  await user.page.context().setOffline(true);
  const later = await user.inAnotherPage();
  await later.opens("?engine=cpu#pattern=glider&generation=8", /Generation 8, population 5, paused/);
});

test("a cut goes to the clipboard once, also where that needs a gesture, and a menu pastes it", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=blinker&generation=0");
  await user.page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new Error("as Safari does"));
  });
  await user.presses("Control+a", "Control+c");
  await user.sees(/Copy it again/, "message");
  await user.presses("Control+x");
  await user.sees(/population 0, paused/);
  await user.sees(/^$/, "message");
  assert.match(await user.page.evaluate(() => navigator.clipboard.readText()), /^x = 3, y = 1, .*\n3o!/);
  await user.page.evaluate(() => navigator.clipboard.write([new ClipboardItem({ "text/plain": "5o!" })]));
  await user.does("Paste the clipboard");
  for (let tries = 0; tries < 100 && !/population 5/.test(await user.page.locator("#status").textContent()); tries++) {
    await user.page.waitForTimeout(200);
    await user.presses("Enter");
  }
  await user.sees(/population 5, paused/);
});

test("the wheel stops at the sharp zooms", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&view=0,0,8&generation=0");
  await user.page.mouse.move(300, 250);
  await user.page.mouse.wheel(0, -100);
  await user.page.mouse.wheel(0, -100);
  let link = "";
  for (let tries = 0; tries < 100 && !link.includes(",16&"); tries++) {
    link = await user.copiesLink();
  }
  assert.match(link, /,16&/);
});

test("the links and the local storage of a release hold", async (t) => {
  const released = JSON.parse(readFileSync(new URL("../../tests/released/6273a8f/browser.json", import.meta.url)));
  const user = await visitor(t);
  await user.page.goto(`${ADDRESS}glider.svg`);
  await user.page.evaluate((items) => Object.assign(localStorage, items), released.localStorage);
  for (const { link, digest } of released.links) {
    await user.opens(link, new RegExp(`Generation ${link.match(/generation=(\d+)/)[1]},.*paused`));
    assert.equal(await user.digest(), digest, link);
  }
  const moved = Object.keys(released.localStorage).filter((key) => key.startsWith("/"));
  await user.hasKept((worlds, files) => worlds.length > 0 && moved.every((path) => path in files));
  assert.deepEqual(await user.page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith("/"))), []);
  await user.page.reload();
  await user.sees(/paused|running/);
  for (const [name, cells] of Object.entries(released.savedPatterns)) {
    writeFileSync(join(scratch, "saved.rle"), cells);
    const { population } = native("saved.rle", "-n", "0");
    await user.opens("#pattern=block&generation=0", /population 4, paused/);
    await user.answers("Control+l", name);
    await user.presses("Control+Enter");
    await user.sees(new RegExp(`population ${population}, paused`));
  }
  // D would make a window dark that had not read that it was.
  await user.presses("d");
  await user.page.waitForFunction(() => localStorage.getItem("preferences")?.includes("is_dark:Some(false)"));
});

test("files come by picker and by drop, and pictures and films go as downloads", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  const { population, digest } = native("-g", "200", "--seed", "3", "--scheme", "hybrid", "-n", "5", "-o", "a.tlife");
  await user.picks(join(scratch, "a.tlife"));
  await user.sees(new RegExp(`Generation 5, population ${population},`));
  const picture = await user.downloads(() => user.answers("Control+e", "a.png"));
  assert.equal(native(picture, "-n", "0").digest, digest);

  await user.enters("Control+Shift+E", "a.mp4");
  await user.sees(/Video needs the desktop program/, "message");
  // The dialog is back, with the name selected.
  await user.answers("Control+a", "a.apng");
  await user.presses("n", "n");
  await user.sees(/Generation 7,.*paused/);
  const film = readFileSync(await user.downloads(() => user.presses("Control+Shift+E")));
  assert.equal(film.readUInt32BE(film.indexOf("acTL") + 4), 3);

  const table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\n";
  await user.drops({
    "Halo.rule": `@RULE Halo\n@TABLE\n${table}`,
    "dot.rle": "x = 1, y = 3, rule = Halo\nA",
  });
  await user.sees(/1 of its 3 rows/, "message");
  await user.presses("Control+Enter", "n");
  await user.sees(/Generation 1, population 5, paused. Halo/);
});

testInChromium("on a phone, a finger draws and two pinch", async (t) => {
  const user = await visitor(t, { viewport: { width: 390, height: 660 }, hasTouch: true, isMobile: true });
  await user.opens("#pattern=block&view=0,0,10&generation=0");
  const screen = await user.page.context().newCDPSession(user.page);
  async function swipe(...steps) {
    for (const [index, places] of [...steps, []].entries()) {
      const type = index === 0 ? "touchStart" : places.length > 0 ? "touchMove" : "touchEnd";
      await screen.send("Input.dispatchTouchEvent", { type, touchPoints: places.map((x, id) => ({ x, y: 200, id })) });
    }
  }
  await swipe([100], [150], [200]);
  await user.sees(/population 15, paused/);
  await swipe([150, 250], [120, 280], [100, 300]);
  assert.match(await user.copiesLink(), /#view=-?\d+,-?\d+,20&/);
  await user.sees(/population 15, paused/);

  // With the controls hidden, a tap where Evolve was would draw.
  await user.presses("h");
  await user.page.waitForTimeout(1000);
  await user.page.touchscreen.tap(22, 22);
  await user.page.waitForTimeout(1000);
  await user.page.touchscreen.tap(90, 21);
  await user.sees(/running/);
});

testInChromium("the site is at most 4 MB gzipped, and shows how much of it has come", async (t) => {
  const bytes = gzippedSize(readdirSync(SITE).filter((name) => !name.startsWith("viewer")));
  assert.ok(bytes <= 4_000_000, `${bytes} bytes`);
  const withViewer = gzippedSize(readdirSync(SITE, { recursive: true }));
  assert.ok(withViewer <= 4_500_000, `${withViewer} bytes`);

  const user = await visitor(t);
  const network = await user.page.context().newCDPSession(user.page);
  const slow = { offline: false, latency: 0, downloadThroughput: 1_000_000, uploadThroughput: -1 };
  await network.send("Network.enable");
  await network.send("Network.emulateNetworkConditions", slow);
  await user.page.goto(ADDRESS);
  await user.page.waitForFunction(() => document.querySelector("progress").value > 0.05);
  assert.ok((await user.page.locator("progress:visible").evaluate((bar) => bar.value)) < 1);
});
