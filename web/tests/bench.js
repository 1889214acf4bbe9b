// Measures how long the page's thread stands still. `scripts/bench-site` runs it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, pages, scratch, visitor } from "./visitor.js";

/** Prints the times between the page's frames during `work`. */
async function measure(label, page, work) {
  await page.evaluate(() => {
    window.times = [];
    requestAnimationFrame(function note() {
      window.times.push(performance.now());
      requestAnimationFrame(note);
    });
  });
  await work();
  const times = await page.evaluate(() => [...window.times, performance.now()]);
  const gaps = times.slice(1).map((time, index) => Math.round(time - times[index]));
  gaps.sort((one, other) => one - other);
  console.log(`${label}: median ${gaps[gaps.length >> 1]} ms, longest ${gaps.at(-1)} ms, of ${gaps.length} frames`);
}

test("a large file", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  const row = `${"2obo2b3ob".repeat(780)}$\n`;
  writeFileSync(join(scratch, "large.rle"), `x = 7800, y = 7200\n${row.repeat(7200)}!`);
  const [picker] = await Promise.all([user.page.waitForEvent("filechooser"), user.presses("Control+o")]);
  await measure("A 50 MB RLE loads", user.page, async () => {
    await picker.setFiles(join(scratch, "large.rle"));
    await user.sees(/population \d{8}, paused/);
  });
});

test("a census", async (t) => {
  const user = await visitor(t);
  await user.opens("#seed=1&size=1024&generation=100", /Generation 100,.*paused/);
  await measure("A young soup is counted", user.page, async () => {
    await user.presses("c");
    await user.sees(/busy/);
    await user.sees(/paused/);
  });
});

for (const [label, element] of [
  ["50 grey boxes", '<div style="width: 480px; height: 360px; background: grey"></div>'],
  ["50 viewers", "<teralife-viewer>x = 3, y = 3\nb2o$2o$bo!</teralife-viewer>"],
  ["50 running viewers", "<teralife-viewer>#C [[ AUTOSTART ZOOM 4 ]]\nx = 3, y = 3\nb2o$2o$bo!</teralife-viewer>"],
]) {
  test(label, async (t) => {
    const { page } = await visitor(t, { viewport: { width: 1280, height: 800 } });
    pages.set(
      "many.html",
      `<!doctype html><script type="module" src="viewer.js"></script>${`<p>${element}`.repeat(50)}`,
    );
    await page.goto(`${ADDRESS}many.html`);
    await measure(`${label} are scrolled through`, page, () =>
      page.evaluate(async () => {
        while (scrollY + innerHeight < document.body.scrollHeight) {
          scrollBy(0, 60);
          await new Promise(requestAnimationFrame);
        }
      }),
    );
  });
}
