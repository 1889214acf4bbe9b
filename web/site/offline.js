// The service worker. The network comes first, so a visit always gets the newest site, and the copy serves without one.

const FILES = [
  "./",
  "clipboard.js",
  "files.js",
  "glider.svg",
  "gpu.js",
  "host.js",
  "main.js",
  "manifest.json",
  "size.js",
  "storage.js",
  "style.css",
  "tasks.js",
  "teralife.js",
  "teralife_bg.wasm",
  "worker.js",
  "workers.js",
].map((name) => new URL(name, location.href).href);

const cache = caches.open("teralife");

/** @param {string} address */
async function fetchAndKeep(address) {
  try {
    const response = await fetch(address);
    if (response.ok) {
      (await cache).put(address, response.clone()).catch(() => {});
    }
    return response;
  } catch {
    return (await (await cache).match(address)) ?? Response.error();
  }
}

// The page's types know nothing of a service worker's events.
addEventListener("install", (/** @type {any} */ event) => event.waitUntil(cache.then((own) => own.addAll(FILES))));
addEventListener("fetch", (/** @type {any} */ event) => {
  const address = event.request.url.replace(/(index\.html)?([?#].*)?$/, "");
  // Other pages may lie in the same folder.
  if (FILES.includes(address)) {
    event.respondWith(fetchAndKeep(address));
  }
});
