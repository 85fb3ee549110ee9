// Keeps a page where it is, and keeps it from changing anything on the server.

import { intercept, isScript, real, shared, state } from './base.js';
import { activity } from './activity.js';
import { kept, keptAtFirst } from './storage.js';
import { confirming } from './confirm.js';

/** Beyond this many, a popup is only noted, and later loaded without its opener. */
const MAX_OPEN_POPUPS = 40;

export const guard = {
  popups: 0,
  /** Whether the action under way is a choice from a menu, which may send its form. */
  isChoosing: false,
  /** @type {{url: string, role?: string}[]} What the runtime had no answer for. */
  misses: [],
};

export const isBlank = () => location.protocol === 'about:';

/**
 * @param {unknown} address
 * @param {boolean} popup
 * @param {boolean} [route] whether the page stays, and only its address changes
 */
function noteDestination(address, popup, route) {
  const url = URL.parse(String(address), document.baseURI);
  if (url && /^(https?|file):/.test(url.protocol)) state.destinations.push({ url: url.href, popup, route });
  shared.effects++;
}

/** @param {any} event */
function onNavigate(event) {
  if (event.destination.sameDocument) {
    shared.effects++;
    if (!shared.exploring || event.navigationType === 'traverse') return;
    // A router also replaces the entry that it is leaving, to keep its scroll position there.
    const isElsewhere = event.destination.url.split('#')[0] !== location.href.split('#')[0];
    if (isElsewhere) noteDestination(event.destination.url, false, true);
    return;
  }
  // A frame may move while its page loads, and a blank window is waiting to be sent somewhere.
  if (isBlank() || (window !== top && !shared.exploring) || event.destination.url.startsWith('javascript:')) return;
  event.preventDefault();
  const isReload =
    event.navigationType === 'reload' || event.destination.url.split('#')[0] === location.href.split('#')[0];
  if (isReload && window === top && kept() !== keptAtFirst) state.wantsReload = Boolean(++shared.effects);
  if (!event.formData && !isReload) noteDestination(event.destination.url, false);
}

/** @param {Event} event */
function refuseSubmit(event) {
  if (isScript(/** @type {Element} */ (event.target).getAttribute('action'))) return;
  event.preventDefault();
  noteSubmit(/** @type {any} */ (event.target));
}

/**
 * @param {HTMLFormElement} form which is never sent. Where a menu would send it by GET, that is a link like any other.
 */
function noteSubmit(form) {
  const url = URL.parse(form.getAttribute('action') || document.URL, document.baseURI);
  const mayWrite =
    /post/i.test(form.getAttribute('method') ?? '') || form.querySelector('textarea,[type=password],[type=file]');
  shared.effects++;
  if (!guard.isChoosing || mayWrite || !url) return;
  url.search = String(new URLSearchParams(/** @type {any} */ (new FormData(form))));
  noteDestination(url, false);
}

/** @param {Event} event */
function muffle(event) {
  event.stopImmediatePropagation();
}

/** @param {any} event */
function onMiss(event) {
  guard.misses.push(event.detail);
}

/** Adds our listeners. It is called at every step, since document.open() removes them. */
export function guardNavigation() {
  real.listen.call(/** @type {any} */ (window).navigation, 'navigate', onNavigate);
  real.listen.call(window, 'submit', refuseSubmit, true);
  real.listen.call(window, 'sitekeep-miss', onMiss);
}

// Leaving is when pages send their last beacons, and a loop there would hang the next page.
intercept(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
  if (!/^(pagehide|unload|beforeunload)$/.test(args[0])) listen.apply(self ?? window, args);
});
guardNavigation();

intercept(HTMLFormElement.prototype, 'submit', (submit, form) =>
  isScript(form.getAttribute('action')) ? submit.call(form) : noteSubmit(form),
);
Navigator.prototype.sendBeacon = () => true;
Object.assign(window, {
  close() {},
  print() {},
  alert() {},
  prompt: (/** @type {any} */ _, /** @type {any} */ answer) => answer ?? '',
});
for (const method of ['back', 'forward', 'go']) Object.assign(history, { [method]: () => {} });
// A service worker would answer requests that we need to see. One seems to register, so that an app which waits for
// that goes on.
const idleRegistration = Object.assign(new EventTarget(), {
  active: null,
  installing: null,
  waiting: null,
  update: async () => {},
  unregister: async () => true,
});
intercept(window.ServiceWorkerContainer?.prototype, 'register', async () => idleRegistration);
if (window.ServiceWorkerContainer)
  Object.defineProperty(ServiceWorkerContainer.prototype, 'ready', { get: async () => idleRegistration });

for (const [owner, method] of /** @type {const} */ ([
  [window, 'fetch'],
  [XMLHttpRequest.prototype, 'send'],
])) {
  intercept(owner, method, (original, self, args) => {
    shared.effects++;
    activity.asked++;
    activity.fetches++;
    return state.finished ? new Promise(() => {}) : original.apply(self, args);
  });
}

/** @type {Set<string>} */
export const blockingRequests = new Set();
intercept(XMLHttpRequest.prototype, 'open', (open, self, args) => {
  if (args.length > 2 && !args[2]) blockingRequests.add(URL.parse(String(args[1]), document.baseURI)?.href ?? '');
  return open.apply(self, args);
});

// A copy on file:// may not read a linked sheet's rules either, and needs its text at hand.
for (const property of ['cssRules', 'rules']) {
  const { get } = Object.getOwnPropertyDescriptor(CSSStyleSheet.prototype, property) ?? {};
  Object.defineProperty(CSSStyleSheet.prototype, property, {
    get() {
      if (this.href) blockingRequests.add(this.href);
      return get?.call(this);
    },
  });
}

/**
 * @param {Window} view
 * @param {string} frameName
 * @returns {boolean} whether a frame of that name lies at or below a window
 */
function hasFrame(view, frameName) {
  try {
    if (view.name === frameName) return true;
  } catch {
    // Another site's frame does not tell its name.
  }
  for (let i = 0; i < view.length; i++) if (hasFrame(view[i], frameName)) return true;
  return false;
}

export const realOpen = window.open;
intercept(window, 'open', (open, _, [address, target, features]) => {
  if (confirming.isProbing) return null;
  if (/^_(self|top|parent)$/i.test(target) || (target && hasFrame(top ?? window, String(target)))) {
    if (address) noteDestination(address, false);
    return window;
  }
  shared.effects++;
  if (address) noteDestination(address, true);
  // a name would reuse the window
  if (++guard.popups <= MAX_OPEN_POPUPS) return open.call(window, address, '_blank', features);
  if (guard.popups === MAX_OPEN_POPUPS + 1)
    state.caveats.push({ kind: 'popups-orphaned', detail: String(MAX_OPEN_POPUPS) });
  return {
    document: document.implementation.createHTMLDocument(),
    location: {},
    closed: false,
    focus() {},
    blur() {},
    close() {},
    moveTo() {},
    resizeTo() {},
  };
});
// In an onclick attribute, open(url, name, features) is the document's.
intercept(Document.prototype, 'open', (open, self, args) =>
  args.length > 2 ? window.open(...args) : open.apply(self, args),
);

/** Leaves nothing behind for the next page in this tab. */
export function leave() {
  state.finished = true;
  for (const type of ['pagehide', 'visibilitychange']) real.listen.call(window, type, muffle, true);
  Object.assign(window, { onunload: null, onpagehide: null, onbeforeunload: null });
  if (window === top) window.name = '';
}
