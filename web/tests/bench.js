// Measures how long the page's thread stands still. `scripts/bench-site` runs it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, pages, scratch, visitor } from "./visitor.js";

/** Prints the times between the page's frames during `work`, and the longest for which its thread took no event. */
async function measure(label, page, work) {
  await page.evaluate(() => {
    const times = [];
    window.times = times;
    window.longestWait = 0;
    let last = performance.now();
    const timer = setInterval(() => {
      if (window.times !== times) {
        return clearInterval(timer);
      }
      window.longestWait = Math.max(window.longestWait, performance.now() - last);
      last = performance.now();
    }, 10);
    requestAnimationFrame(function note() {
      if (window.times !== times) {
        return;
      }
      window.times.push(performance.now());
      // The window draws a frame for this, so a wait for the GPU counts too.
      const place = { clientX: 200 + (window.times.length % 50), clientY: 200, bubbles: true };
      document.querySelector("canvas#window")?.dispatchEvent(new MouseEvent("mousemove", place));
      requestAnimationFrame(note);
    });
  });
  await work();
  const times = await page.evaluate(() => [...window.times, performance.now()]);
  const gaps = times.slice(1).map((time, index) => Math.round(time - times[index]));
  gaps.sort((one, other) => one - other);
  const wait = Math.round(await page.evaluate(() => window.longestWait));
  const frames = `median ${gaps[gaps.length >> 1]} ms, longest ${gaps.at(-1)} ms, of ${gaps.length} frames`;
  console.log(`${label}: an event waits up to ${wait} ms; ${frames}`);
}

test("a large file", async (t) => {
  const user = await visitor(t);
  await user.opens("#pattern=block&generation=0");
  const row = `${"2obo2b3ob".repeat(780)}$\n`;
  writeFileSync(join(scratch, "large.rle"), `x = 7800, y = 7200\n${row.repeat(7200)}!`);
  await measure("A 50 MB RLE loads", user.page, async () => {
    await user.picks(join(scratch, "large.rle"));
    await user.sees(/population \d{8}, paused/);
    await user.hasKept((worlds) => worlds[0]?.file);
  });
  await measure("It goes into the buffer, and is shown there", user.page, async () => {
    const [picker] = await Promise.all([user.page.waitForEvent("filechooser"), user.presses("Control+Shift+O")]);
    await picker.setFiles(join(scratch, "large.rle"));
    await user.sees(/busy/);
    await user.sees(/paused/);
    await user.page.waitForTimeout(1000);
  });
});

for (const isInBackground of [true, false]) {
  test("shaders", async (t) => {
    function compileAsWgpuDoes() {
      GPUDevice.prototype.createComputePipelineAsync = async function (descriptor) {
        return GPUDevice.prototype.createComputePipeline.call(this, descriptor);
      };
    }
    const user = await visitor(t, { hasWebGpu: true, inWorker: isInBackground ? [] : [compileAsWgpuDoes] });
    await user.opens("?engine=gpu#pattern=block&generation=0");
    await measure(`A new rule's shaders compile${isInBackground ? "" : ", not in the background"}`, user.page, () =>
      user.opens("?engine=gpu#pattern=glider&rule=B2n3/S23-q&generation=8", /Generation 8,.*paused/),
    );
  });
}

test("nothing", async (t) => {
  const user = await visitor(t, { hasWebGpu: true });
  await user.opens("?engine=cpu#pattern=block&generation=0");
  await measure("Nothing happens, with WebGPU", user.page, () => user.page.waitForTimeout(3000));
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
