// <teralife-viewer> in other people's pages.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, gzippedSize, native, pages, SITE, serve, visitor } from "./visitor.js";

const GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
const R_PENTOMINO = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!";

async function visit(t, body, site = ADDRESS) {
  const user = await visitor(t, { alsoFetches: [site, "blob:"] });
  pages.set("post.html", `<!doctype html><script type="module" src="${site}viewer.js"></script>${body}`);
  await user.page.goto(`${ADDRESS}post.html`);
  return user;
}

function viewer(text) {
  return `<teralife-viewer>${text}</teralife-viewer>`;
}

function shows(viewer, text) {
  return viewer.getByText(text).waitFor({ state: "attached" });
}

async function presses(viewer, ...names) {
  for (const name of names) {
    await viewer.getByRole("button", { name, exact: true }).click();
  }
}

/** Waits until its picture has so many black pixels. */
async function hasBlack(viewer, count) {
  const holds = ([canvas, count]) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff000000).length === count;
  };
  await viewer.page().waitForFunction(holds, [await viewer.locator("canvas").elementHandle(), count]);
}

test("a viewer steps, runs, zooms and resets, and opens its pattern in the site", async (t) => {
  const { page } = await visit(t, viewer(`\n    ${GLIDER.replace("\n", "<br>")}\n  `));
  const glider = page.locator("teralife-viewer");
  await hasBlack(glider, 5 * 16 * 16);
  await presses(glider, "Step", "Step", "Zoom out");
  await shows(glider, "Gen 2 · Pop 5");
  await hasBlack(glider, 5 * 8 * 8);
  await presses(glider, "Faster", "Run");
  await hasBlack(glider, 0);
  await presses(glider, "Pause", "Fit");
  await hasBlack(glider, 5 * 16 * 16);
  await presses(glider, "Reset");
  await shows(glider, "Gen 0 · Pop 5");

  await page.goto(await glider.getByRole("link").getAttribute("href"));
  await page.getByText(/population 5, running/).waitFor({ state: "attached" });
});

test("scripts start, stop and loop it, also when the program is on another host", async (t) => {
  const scripts = ["AUTOSTART STEP 20 STOP 1103 ZOOM 2", "STARTFROM 100000000", "AUTOSTART LOOP 8 ZOOM 10"];
  const texts = [R_PENTOMINO, R_PENTOMINO, GLIDER].map((cells, index) => `#C [[ ${scripts[index]} ]]\n${cells}`);
  const style = "<style>teralife-viewer { width: 250px }</style>";
  const { page } = await visit(
    t,
    style + texts.map(viewer).join(""),
    await serve({ "Access-Control-Allow-Origin": "*" }),
  );
  const [stopping, late, looping] = await page.locator("teralife-viewer").all();
  const { population } = native("r-pentomino", "-n", "1103");
  await shows(stopping, `Gen 1,103 · Pop ${population}`);
  await stopping.getByRole("button", { name: "Run" }).waitFor();
  await shows(late, `Gen 100,000,000 · Pop ${population}`);
  await shows(looping, /Gen [0-8] /);
  await looping.getByRole("button", { name: "Pause" }).waitFor();
});

test("only viewers in view start, and the wheel and the keys stay the page's", async (t) => {
  const { page } = await visit(t, `<div>${viewer(`#C [[ AUTOSTART ]]\n${GLIDER}`)}</div>`.repeat(50));
  const [first, last] = [page.locator("teralife-viewer").first(), page.locator("teralife-viewer").last()];
  await shows(first, /Gen [1-9]/);
  assert.equal(await page.getByText(/^Gen /).count(), 2);
  await first.locator("canvas").click();
  await page.mouse.wheel(0, 200);
  await page.waitForFunction(() => scrollY === 200);
  await page.keyboard.press("End");
  await shows(last, /Gen [1-9]/);
  const stopped = await first.getByText(/^Gen /).textContent();
  await shows(last, /Gen \d\d\d/);
  assert.equal(await first.getByText(/^Gen /).textContent(), stopped);
});

test("a pattern's text stays text, and a bad one gets its cause and harms no other", async (t) => {
  const markup = "&lt;img src=x onerror=alert(1)&gt;";
  const texts = [`x = 1, y = 1, rule = ${markup}\no!`, `#C [[ "${markup}" LABEL 0 0 16 "${markup}" ]]\n${GLIDER}`];
  const { page } = await visit(t, texts.map(viewer).join(""));
  const [bad, good] = await page.locator("teralife-viewer").all();
  assert.match(await bad.getByRole("status").textContent(), /^Line 1: /);
  await shows(good, "Gen 0 · Pop 5");
  assert.equal(await page.locator("img").count(), 0);
});

test("the viewer is at most 700 kB gzipped", () => {
  const own = readdirSync(join(SITE, "viewer")).filter((name) => !name.endsWith(".ts"));
  const bytes = gzippedSize(["viewer.js", "tasks.js", ...own.map((name) => join("viewer", name))]);
  assert.ok(bytes <= 700_000, `${bytes} bytes`);
});
