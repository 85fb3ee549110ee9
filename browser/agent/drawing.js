// Leaves out WebGL's drawing where nobody will look. Without a graphics card, one frame may take seconds.

import { intercept, nextTask, state } from './base.js';
import { clock, turnFrame } from './clock.js';

/** For a sketch, a page that draws more frames than this is an animation, of which only the last is wanted. */
const FIRST_FRAMES = 8;

/** @type {Set<number>} */
const frames = new Set();
let readsPixels = false;
let isStale = false;
let isCatchingUp = false;

/** @type {(context: WebGLRenderingContext) => boolean} */
function isWanted(context) {
  if (readsPixels || isCatchingUp) return true;
  if (!state.isCoarse) return !state.isUnseen;
  if (frames.size < FIRST_FRAMES) frames.add(clock.now);
  // What is drawn off the screen may be drawn only once, as a map of reflections is.
  return frames.has(clock.now) || context.getParameter(context.FRAMEBUFFER_BINDING) !== null;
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
    return read.apply(self, args);
  });
}

/** @returns {Promise<boolean>} whether the page's canvases now show what it last meant them to */
export async function catchUp() {
  isCatchingUp = true;
  for (let turn = 0; isStale && turn < FIRST_FRAMES; turn++) {
    if (turn === 1) dispatchEvent(new Event('resize')); // it has no frame loop, and draws when something changes
    turnFrame();
    await nextTask();
  }
  isCatchingUp = false;
  return !isStale;
}
