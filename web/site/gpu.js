// What wgpu lacks of WebGPU. Its twin is `crates/gpu/src/device/browser.rs`.

/** Says what keeps the GPU engine from running here, if anything does. */
export function webGpuLack() {
  if (!navigator.gpu) {
    return isSecureContext ? "this browser has no WebGPU" : "WebGPU needs an https address";
  }
  if (!navigator.gpu.wgslLanguageFeatures?.has("readonly_and_readwrite_storage_textures")) {
    return "this browser's WebGPU cannot read storage textures";
  }
  return undefined;
}

/** @type {Promise<GPUComputePipeline>[]} */
let diverted = [];

/**
 * Until `divertedPipelines`, the pipelines that wgpu asks for are compiled in the background, and it gets nothing of use.
 * @param {GPUDevice} device
 */
export function divertPipelines(device) {
  diverted = [];
  device.createComputePipeline = (descriptor) => {
    diverted.push(device.createComputePipelineAsync(descriptor));
    return /** @type {GPUComputePipeline} */ ({});
  };
}

/** @param {GPUDevice} device */
export function divertedPipelines(device) {
  Reflect.deleteProperty(device, "createComputePipeline");
  return Promise.all(diverted);
}

/**
 * The next pipelines that wgpu asks for are these.
 * @param {GPUDevice} device
 * @param {GPUComputePipeline[]} pipelines
 */
export function supplyPipelines(device, pipelines) {
  device.createComputePipeline = () => {
    if (pipelines.length === 1) {
      Reflect.deleteProperty(device, "createComputePipeline");
    }
    return /** @type {GPUComputePipeline} */ (pipelines.shift());
  };
}

/**
 * A device has none if the browser cannot make a bitmap of its textures.
 * @type {WeakMap<GPUDevice, GPUCanvasContext | undefined>}
 */
const contexts = new WeakMap();
let picturesSent = 0;

/**
 * The page has a device of its own, and a texture can get there only by way of a canvas.
 * @param {GPUDevice} device
 * @param {GPUTexture} texture
 * @param {number} width
 * @param {number} height
 */
function bitmapOf(device, texture, width, height) {
  const context = /** @type {GPUCanvasContext} */ (contexts.get(device));
  const canvas = /** @type {OffscreenCanvas} */ (context.canvas);
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
  // Firefox forgets this with each bitmap.
  context.configure({ device, format: texture.format, usage: GPUTextureUsage.COPY_DST, alphaMode: "opaque" });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToTexture({ texture }, { texture: context.getCurrentTexture() }, [width, height]);
  device.queue.submit([encoder.finish()]);
  return canvas.transferToImageBitmap();
}

/**
 * Where this way does not work, the world would be black without any error. So each device tries a white pixel first.
 * @param {GPUDevice} device
 */
export function canSendPictures(device) {
  if (!contexts.has(device)) {
    contexts.set(device, /** @type {GPUCanvasContext} */ (new OffscreenCanvas(1, 1).getContext("webgpu")));
    const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
    const texture = device.createTexture({ size: [1, 1], format: "rgba8unorm", usage });
    device.queue.writeTexture({ texture }, new Uint8Array(4).fill(255), {}, [1, 1]);
    const reader = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    reader.drawImage(bitmapOf(device, texture, 1, 1), 0, 0);
    if (reader.getImageData(0, 0, 1, 1).data[0] < 128) {
      contexts.set(device, undefined);
    }
  }
  return contexts.get(device) !== undefined;
}

/** @param {Parameters<typeof bitmapOf>} picture */
export function sendPicture(...picture) {
  const bitmap = bitmapOf(...picture);
  postMessage({ picture: [++picturesSent, bitmap] }, { transfer: [bitmap] });
  return picturesSent;
}

/**
 * Those that have reached the page, ahead of their frames.
 * @type {Map<number, ImageBitmap>}
 */
export const pictures = new Map();

/** @param {number} number */
export function takePicture(number) {
  const picture = pictures.get(number);
  pictures.delete(number);
  return picture;
}
