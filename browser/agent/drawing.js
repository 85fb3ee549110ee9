// Leaves out WebGL's drawing where nobody will look. Without a graphics card, one frame may take seconds.

import { intercept, nextTask, state } from './base.js';
import { clock, turnFrame } from './clock.js';

/** What is drawn in more frames than this is an animation. A map of reflections is drawn once, and is needed. */
const FIRST_FRAMES = 4;

/** @type {WeakMap<object, Set<number>>} The frames in which each canvas or framebuffer has been drawn into. */
const frames = new WeakMap();
let readsPixels = false;
let isStale = false;
let isCatchingUp = false;

/** @type {(context: WebGLRenderingContext) => object} */
const targetOf = (context) => context.getParameter(context.FRAMEBUFFER_BINDING) ?? context;

/** @type {(context: WebGLRenderingContext) => boolean} */
function isWanted(context) {
  if (isCatchingUp || (!state.isCoarse && !state.isUnseen)) return true;
  if (state.isUnseen && !readsPixels) return false;
  const drawn = frames.get(targetOf(context)) ?? new Set();
  if (drawn.size < FIRST_FRAMES) frames.set(targetOf(context), drawn.add(clock.now));
  return drawn.has(clock.now);
}

for (const context of [window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
  for (const method of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced', 'clear']) {
    intercept(context?.prototype, method, (draw, self, args) => {
      isStale = !isWanted(self);
      if (!isStale) draw.apply(self, args);
    });
  }
  intercept(context?.prototype, 'readPixels', (read, self, args) => {
    readsPixels = true; // as a game does to see what a click has hit
    frames.delete(targetOf(self));
    return read.apply(self, args);
  });
}

/** @returns {Promise<boolean>} whether the page's canvases now show what it last meant them to */
export async function catchUp() {
  isCatchingUp = true;
  for (let turn = 0; turn < FIRST_FRAMES; turn++) {
    if (!isStale) break;
    if (turn === 1) dispatchEvent(new Event('resize')); // it has no frame loop, and draws when something changes
    turnFrame();
    await nextTask();
  }
  isCatchingUp = false;
  return !isStale;
}
