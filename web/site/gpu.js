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

/** @type {WeakMap<GPUDevice, GPUCanvasContext>} */
const contexts = new WeakMap();
let picturesSent = 0;

/**
 * The page has a device of its own, and a texture can get there only by way of a canvas.
 * @param {GPUDevice} device
 * @param {GPUTexture} texture
 * @param {number} width
 * @param {number} height
 */
export function sendPicture(device, texture, width, height) {
  let context = contexts.get(device);
  if (!context) {
    context = /** @type {GPUCanvasContext} */ (new OffscreenCanvas(width, height).getContext("webgpu"));
    context.configure({ device, format: texture.format, usage: GPUTextureUsage.COPY_DST, alphaMode: "opaque" });
    contexts.set(device, context);
  }
  const canvas = /** @type {OffscreenCanvas} */ (context.canvas);
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToTexture({ texture }, { texture: context.getCurrentTexture() }, [width, height]);
  device.queue.submit([encoder.finish()]);
  const bitmap = canvas.transferToImageBitmap();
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
