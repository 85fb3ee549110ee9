// Waits for the messages between a frame and a parent of another site. They pass through other processes, so they
// may arrive after both pages seem to have come to rest, as when "Accept" in a vendor's frame has the parent load more.

import { attempt, real } from './base.js';

const [PING, PONG] = ['__sitekeepPing', '__sitekeepPong'];
/** A parent that has been written anew may not answer. In milliseconds. */
const DEADLINE = 500;

const parentWindow = window.parent;
let isAnswered = true;
let onPong = () => {};

/** @param {any} event */
function onMessage(event) {
  if (event.data !== PING && event.data !== PONG) return;
  event.stopImmediatePropagation();
  if (event.data === PING) event.source?.postMessage(PONG, '*');
  else onPong();
}

/** It is called at every step, since document.open() removes listeners. */
export const hearMessages = () => real.listen.call(window, 'message', onMessage, true);
hearMessages();

/**
 * Messages keep their order, so once the parent has answered one of ours, each side has all that the other had sent.
 * @returns {Promise<boolean>} whether there was a parent to wait for
 */
export async function awaitMessages() {
  if (!isAnswered || !location.protocol.startsWith('http') || attempt(() => parentWindow.document)) return false;
  isAnswered = await new Promise((resolve) => {
    onPong = () => resolve(true);
    real.setTimeout(() => resolve(false), DEADLINE);
    parentWindow.postMessage(PING, '*');
  });
  return true;
}
