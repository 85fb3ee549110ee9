// Leaves out WebGL's drawing where nobody will look. Without a graphics card, one frame may take seconds.

import { intercept, state } from './base.js';

let readsPixels = false;

for (const context of [window.WebGLRenderingContext, window.WebGL2RenderingContext]) {
  for (const method of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced', 'clear']) {
    intercept(context?.prototype, method, (draw, self, args) => {
      if (!state.isUnseen || readsPixels) draw.apply(self, args);
    });
  }
  intercept(context?.prototype, 'readPixels', (read, self, args) => {
    readsPixels = true; // as a game does to see what a click has hit
    return read.apply(self, args);
  });
}
