// Gives messages between windows their live origins. The browser knows only the copy's, so a notice goes before each
// one.

import { always } from './dom.js';
import { attempt, hookProperty, listen } from './hook.js';
import { liveAddress } from './page.js';

/** @type {WeakMap<object, {from: string, to: string}>} The notice that each window sent last. */
const notices = new WeakMap();
/** @type {WeakMap<Event, string>} */
const origins = new WeakMap();

/** @type {WeakMap<object, (data: any) => void>} Who hears each of our own hidden frames, instead of the page. */
export const ownSenders = new WeakMap();

/**
 * Serves postMessage.
 * @param {Window} view
 * @param {unknown} message
 * @param {any} [target] an origin, or options
 * @param {Transferable[]} [transfer]
 */
export function post(view, message, target, transfer) {
  const from = liveAddress().origin;
  const wanted = (typeof target === 'string' ? target : target?.targetOrigin) ?? '/';
  view.postMessage({ sitekeepNotice: { from, to: wanted === '*' ? wanted : URL.parse(wanted, from)?.origin } }, '*');
  view.postMessage(message, '*', transfer ?? target?.transfer ?? []);
}

/** @param {MessageEvent} event */
function onMessage(event) {
  const { source, data } = event;
  if (!source) return;
  if (ownSenders.has(source)) {
    event.stopImmediatePropagation();
    ownSenders.get(source)?.(data);
    return;
  }
  const notice = notices.get(source);
  notices.delete(source);
  if (data?.sitekeepNotice) notices.set(source, data.sitekeepNotice);
  if (notice) origins.set(event, notice.from);
  if (data?.sitekeepNotice || (notice && notice.to !== '*' && notice.to !== liveAddress().origin))
    event.stopImmediatePropagation();
}

export function hookMessages() {
  always(() => listen(window, 'message', onMessage, true));
  hookProperty(MessageEvent.prototype, 'origin', {
    // A bare postMessage(...) has no notice, and its sender can be asked.
    get: (self, get) => origins.get(self) ?? attempt(() => self.source.__sk.address().origin) ?? get(),
  });
}
