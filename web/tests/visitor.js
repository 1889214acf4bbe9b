// A browser on the built site, and the desktop program to compare it with.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium, firefox } from "playwright-core";

const TARGET = fileURLToPath(new URL("../../target", import.meta.url));
export const SITE = join(TARGET, "site");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
];
const PATIENCE = Number(process.env.PATIENCE_MS ?? 120_000);

export const scratch = mkdtempSync(join(tmpdir(), "teralife-"));

/** The pages that tests have written, by name. */
export const pages = new Map();

/** What runs first in the workers of each visitor, who is known by a cookie. */
const workerPreludes = [];

/** Gives the address of the site, in a folder of a new server. That does not even know the type of a .wasm. */
export async function serve(headers = {}) {
  const server = createServer((request, response) => {
    const name = new URL(request.url, "http://any").pathname.replace("/life/", "") || "index.html";
    const content = pages.get(name) ?? (existsSync(join(SITE, name)) ? readFileSync(join(SITE, name)) : "");
    response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream", ...headers });
    const prelude = name === "worker.js" && workerPreludes[request.headers.cookie?.match(/visitor=(\d+)/)?.[1]];
    response.end(prelude ? `${prelude}${content}` : content);
  }).listen(0, "127.0.0.1");
  await once(server.unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/life/`;
}

export const ADDRESS = await serve();

export function gzippedSize(names) {
  const paths = names.map((name) => join(SITE, name)).filter((path) => statSync(path).isFile());
  return paths.reduce((sum, path) => sum + gzipSync(readFileSync(path)).length, 0);
}

const DOWNLOADS = mkdtempSync(join(scratch, "downloads-"));

export const IS_FIREFOX = process.env.TERALIFE_BROWSER === "firefox";

function found(program) {
  return execFileSync("which", [program], { encoding: "utf8" }).trim();
}

/** Firefox has WebGL only on a display. Playwright after 1.64 needs a newer one than Debian's. */
async function launchFirefox() {
  const display = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  const [number] = await once(display.stdout, "data");
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? found("firefox-esr"),
    headless: false,
    downloadsPath: DOWNLOADS,
    env: { ...process.env, DISPLAY: `:${Number(number)}` },
    firefoxUserPrefs: {
      "webgl.force-enabled": true,
      "dom.webgpu.enabled": true,
      "gfx.webgpu.ignore-blocklist": true,
      "dom.events.testing.asyncClipboard": true,
      "browser.download.alwaysOpenPanel": false,
    },
  });
  return browser.on("disconnected", () => display.kill());
}

const browser = IS_FIREFOX
  ? await launchFirefox()
  : await chromium.launch({
      executablePath: process.env.CHROMIUM ?? found("chromium"),
      args: [...SOFTWARE_GL, ...SOFTWARE_WEBGPU],
    });

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** The summary of `teralife run`, on the desktop. */
export function native(...flags) {
  const env = { XDG_CONFIG_HOME: scratch, XDG_DATA_HOME: scratch };
  const command = ["run", "--json", ...flags];
  return JSON.parse(execFileSync(join(TARGET, "debug/teralife"), command, { env, cwd: scratch, stdio: "pipe" }));
}

function removeWebGpu() {
  delete Object.getPrototypeOf(navigator).gpu;
}

/** In a worker, this makes the software adapter pass for a card. */
export function passForACard() {
  Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });
}

/**
 * A new user, whose test fails on any error in the console and on any request that leaves the site. The functions of
 * `inWorker` run in each worker before the program does. Errors that match `expects` are let through.
 */
export async function visitor(test, { hasWebGpu = false, alsoFetches = [], inWorker = [], expects, ...device } = {}) {
  const permissions = IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 800, height: 500 }, permissions, ...device });
  context.setDefaultTimeout(PATIENCE);
  if (!hasWebGpu) {
    await context.addInitScript(removeWebGpu);
  }
  const prelude = (hasWebGpu ? inWorker : [removeWebGpu, ...inWorker]).map((step) => `(${step})();`).join("");
  await context.addCookies([{ name: "visitor", value: String(workerPreludes.push(prelude) - 1), url: ADDRESS }]);
  const faults = [];
  // Chromium gives WebGPU's errors as warnings.
  const isFault = (line) => line.type() === "error" || (line.type() === "warning" && /WGSL|Invalid/.test(line.text()));
  context.on("console", (line) => isFault(line) && faults.push(line.text()));
  context.on("weberror", (thrown) => faults.push(String(thrown.error())));
  const isAllowed = (address) => [ADDRESS, ...alsoFetches].some((start) => address.startsWith(start));
  context.on("request", (request) => isAllowed(request.url()) || faults.push(request.url()));
  context.on("dialog", (dialog) => dialog.accept());
  test.after(async () => {
    await context.close();
    assert.deepEqual(
      faults.filter((fault) => !expects?.test(fault)),
      [],
    );
  });
  return new Visitor(await context.newPage());
}

class Visitor {
  constructor(page) {
    this.page = page;
  }

  /** The same user, in another of the browser's tabs. */
  async inAnotherPage() {
    return new Visitor(await this.page.context().newPage());
  }

  /** Gives the text of each stored file, by its path. */
  stored() {
    return this.page.evaluate(async () => {
      const resultOf = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const store = (await resultOf(indexedDB.open("teralife"))).transaction("files").objectStore("files");
      const [paths, contents] = await Promise.all([store.getAllKeys(), store.getAll()].map(resultOf));
      return Object.fromEntries(paths.map((path, index) => [path, new TextDecoder().decode(contents[index])]));
    });
  }

  /** Waits until the tabs that are stored, with their drafts, are as `holds` wants. */
  async hasKept(holds) {
    for (const start = Date.now(); ; await this.page.waitForTimeout(100)) {
      const files = await this.stored();
      const { tabs = [] } = JSON.parse(files["/teralife/tabs.json"] ?? "{}");
      const isWhole = ({ world }) => Object.keys(files).some((path) => path.includes(world.draft));
      if (
        tabs.every(isWhole) &&
        holds(
          tabs.map(({ world }) => world),
          files,
        )
      ) {
        return;
      }
      assert.ok(Date.now() < start + PATIENCE, JSON.stringify([tabs, Object.keys(files)]));
    }
  }

  async waitsFor(holds) {
    for (const start = Date.now(); !(await holds()); await this.page.waitForTimeout(100)) {
      assert.ok(Date.now() < start + PATIENCE, `it never happened: ${holds}`);
    }
  }

  /** Gives a picture of a part of the page, once that has something in it and rests. */
  async looksAt(clip) {
    let [last, picture] = [];
    await this.waitsFor(async () => {
      [last, picture] = [picture, await this.page.screenshot({ clip })];
      return picture.length > 2000 && last?.equals(picture);
    });
    return picture;
  }

  async picks(path) {
    const opened = this.page.waitForEvent("filechooser");
    // The browser must know first that the picker is to be answered from here.
    await this.page.evaluate(() => {});
    await this.presses("Control+o");
    await (await opened).setFiles(path);
  }

  /** Does an action that has no key. */
  async does(action) {
    await this.answers("/", action);
  }

  /** Waits until the page's line for screen readers, or its `message`, matches. */
  async sees(pattern, id = "status") {
    // The line is read once, because it may have changed again by a second reading.
    const read = ([source, id]) => {
      const [line, failure] = [id, "failure"].map((id) => document.getElementById(id).textContent);
      return (new RegExp(source).test(line) || failure !== "") && { line };
    };
    // The assertion says more than a timeout would.
    const { line } = await this.page.waitForFunction(read, [pattern.source, id], { polling: 20 }).then(
      (seen) => seen.jsonValue(),
      async () => ({ line: await this.page.locator(`#${id}`).textContent() }),
    );
    assert.match(line, pattern, await this.page.locator("body").textContent());
  }

  async opens(rest, pattern = /paused/) {
    await this.page.goto(new URL(rest, ADDRESS).href);
    await this.sees(pattern);
  }

  async presses(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Types into the field that a key opens, and waits until that has closed. */
  async answers(key, text) {
    await this.enters(key, text);
    await this.page.locator("canvas:focus").waitFor();
  }

  /** A dialog that refuses the text can be back too soon for its closing to be seen. */
  async enters(key, text) {
    await this.page.bringToFront();
    await this.presses(key);
    await this.page.locator("input:focus").waitFor({ state: "attached" });
    // Playwright has keys only for ASCII.
    await (/^[ -~]*$/.test(text) ? this.page.keyboard.type(text) : this.pastes(text));
    await this.presses("Enter");
  }

  async pastes(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.presses("Control+v");
  }

  /** `files` has the text of each by its name. */
  async drops(files) {
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const data = new DataTransfer();
      for (const [name, text] of Object.entries(files)) {
        data.items.add(new File([text], name));
      }
      return data;
    }, files);
    await this.page.dispatchEvent("canvas", "drop", { dataTransfer });
  }

  /** Gives the path of what `action` downloads. */
  async downloads(action) {
    if (IS_FIREFOX) {
      return this.findsDownload(action);
    }
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    const path = join(scratch, download.suggestedFilename());
    await download.saveAs(path);
    return path;
  }

  /** Playwright hears nothing of Firefox's downloads of blobs. A file is empty until it is whole. */
  async findsDownload(action) {
    await action();
    for (const start = Date.now(); Date.now() < start + PATIENCE; await this.page.waitForTimeout(100)) {
      const [name, ...others] = readdirSync(DOWNLOADS);
      if (name && !name.endsWith(".part") && others.length === 0 && statSync(join(DOWNLOADS, name)).size > 0) {
        renameSync(join(DOWNLOADS, name), join(scratch, name));
        return join(scratch, name);
      }
    }
    assert.fail("nothing was downloaded");
  }

  /** Saves the world, and has the desktop program read it. */
  async digest() {
    return native(await this.downloads(() => this.answers("Control+s", "world.tlife")), "-n", "0").digest;
  }

  async copiesLink() {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.presses("u");
    let link = "";
    while (!link) {
      await this.sees(/link is on the clipboard/, "message");
      link = await this.page.evaluate(() => navigator.clipboard.readText());
    }
    return link;
  }
}
