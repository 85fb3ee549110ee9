// Notes the pictures, films and sounds whose content a page takes in. From disk, the browser refuses it those.

import { attempt, intercept } from './base.js';

export const pixels = {
  /** @type {Set<string>} The addresses of what has been drawn into a canvas, or given to WebGL or Web Audio. */
  taken: new Set(),
  /** @type {Set<string>} What the browser has refused. A library may catch that, and show a black model. */
  refusals: new Set(),
};

/** @type {[any, string[]][]} */
const TAKERS = [
  [CanvasRenderingContext2D, ['drawImage', 'createPattern', 'getImageData']],
  [OffscreenCanvasRenderingContext2D, ['drawImage', 'createPattern', 'getImageData']],
  [HTMLCanvasElement, ['toDataURL', 'toBlob']],
  [window.WebGLRenderingContext, ['texImage2D', 'texSubImage2D']],
  [window.WebGL2RenderingContext, ['texImage2D', 'texSubImage2D', 'texImage3D', 'texSubImage3D']],
  [AudioContext, ['createMediaElementSource']],
  [{ prototype: window }, ['createImageBitmap']],
];

/** @type {(original: Function, self: unknown, args: any[]) => unknown} */
function take(original, self, args) {
  for (const source of [args[0], args[args.length - 1]]) {
    const address = source?.nodeType && (source.currentSrc || source.src || source.querySelector('source')?.src);
    if (address?.startsWith('http')) pixels.taken.add(address);
  }
  try {
    return original.apply(self, args);
  } catch (error) {
    if (attempt(() => /** @type {Error} */ (error).name) === 'SecurityError') pixels.refusals.add(String(error));
    throw error;
  }
}

for (const [kind, methods] of TAKERS) for (const method of methods) intercept(kind?.prototype, method, take);
