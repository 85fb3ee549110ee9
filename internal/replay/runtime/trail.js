// Gives filled frames a history. Entries of the top window's own would reload it, so a hidden frame
// holds them instead: its fragment lists where every frame is, and it reports each change.

import { addHiddenFrame, selectAll, windowOf } from './dom.js';
import { locateOwn } from './files.js';
import { attempt } from './hook.js';
import { ownSenders } from './messages.js';
import { steer } from './navigation.js';

/** @type {(view: any) => HTMLIFrameElement[]} */
const framesIn = (view) => attempt(() => selectAll(view.document, 'iframe,frame')) ?? [];

/** @type {(frame: Element) => string} Gives a frame's place among its parents', such as "1.0.". */
function pathOf(frame) {
  const view = frame.ownerDocument.defaultView;
  const outer = attempt(() => view?.frameElement);
  return `${outer ? pathOf(outer) : ''}${framesIn(view).findIndex((other) => other === frame)}.`;
}

class Trail {
  /** @type {Record<string, string>} The address in each frame that has left its first page, by path. */
  addresses = {};
  /** How many of our own changes the hidden frame has yet to report. */
  expected = 0;
  holder = addHiddenFrame({ src: locateOwn('history.htm') }).frame;

  constructor() {
    ownSenders.set(windowOf(this.holder), (hash) => {
      if (this.expected > 0) this.expected--;
      else this.restore(Object.fromEntries(new URLSearchParams(hash.slice(1))));
    });
  }

  /** @type {(frame: Element) => string | undefined} */
  addressIn = (frame) => this.addresses[pathOf(frame)];

  /**
   * @param {Element} frame
   * @param {string} address
   * @param {boolean} replace
   * @returns {undefined}
   */
  record(frame, address, replace) {
    const path = pathOf(frame);
    if (this.addresses[path] === address) return;
    for (const other of Object.keys(this.addresses)) if (other.startsWith(path)) delete this.addresses[other];
    this.addresses[path] = address;
    this.expected++;
    const to = locateOwn(`history.htm#${new URLSearchParams(this.addresses)}`);
    steer(this.holder.contentWindow, to, replace);
  }

  /** @param {Record<string, string>} addresses */
  restore(addresses) {
    const before = this.addresses;
    this.addresses = addresses;
    /** @param {any} view */
    const visit = (view) => {
      for (const frame of framesIn(view)) {
        const path = pathOf(frame);
        if (before[path] === addresses[path]) visit(windowOf(frame));
        else view.__sk.fillFrame(frame, new URL(addresses[path] ?? (frame.src || 'about:blank')));
      }
    };
    visit(window);
  }
}

/** @type {Trail | undefined} */
let own;

/** @returns {Trail} that of the outermost window which this one can reach */
export function trail() {
  const outer = window.parent === window ? undefined : attempt(() => /** @type {any} */ (window.parent).__sk.trail());
  return outer ?? (own ??= new Trail());
}
