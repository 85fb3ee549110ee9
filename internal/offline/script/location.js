// Stands in for location, and sends navigation to the saved pages.

/** Whether the navigation now beginning is one that is already mapped. */
let steering = false;

/**
 * @param {Location} target
 * @param {unknown} reference
 * @param {boolean} [replace]
 */
function navigateTo(target, reference, replace) {
  const text = String(reference);
  // Another window must not resolve a relative file name against its own folder.
  const local = was.has(text) && !text.startsWith('#') ? new URL(text, location.href).href : undefined;
  /** @param {string} address */
  const go = (address) => {
    steering = true;
    try {
      if (replace) target.replace(address);
      else target.href = address;
    } finally {
      steering = false;
    }
  };
  if (local) go(local);
  else withLocal(text, true, go);
}

/** @type {WeakMap<Location, object>} */
const standIns = new WeakMap();

/**
 * @param {Location} actual
 * @param {any} view the window that it belongs to, if known
 * @returns {object}
 */
function standInFor(actual, view) {
  /** @returns {any} throws for a frame that the browser keeps from us */
  const read = () => (actual === location ? liveAddress() : view?.__sk?.address?.(view) ?? actual);
  const standIn = standIns.get(actual) ?? {
    assign: (/** @type {unknown} */ to) => navigateTo(actual, to),
    replace: (/** @type {unknown} */ to) => navigateTo(actual, to, true),
    reload: () => actual.reload(),
    toString: () => read().href,
    toJSON: () => ({ ...read() }),
    [Symbol.toStringTag]: 'Location',
  };
  if (standIns.has(actual)) return standIn;
  for (const part of ['href', ...URL_PARTS]) {
    Object.defineProperty(standIn, part, {
      enumerable: true,
      get: () => read()[part],
      set(value) {
        if (part === 'hash') actual.hash = value;
        else navigateTo(actual, part === 'href' ? value : Object.assign(new URL(read().href), { [part]: value }));
      },
    });
  }
  standIns.set(actual, standIn);
  return standIn;
}

/**
 * Is what rewritten scripts pass a window, a document or a location through. Anything else comes back as it is.
 * @param {any} value
 * @returns {any}
 */
function throughStandIn(value) {
  if (value === location) return standInFor(location, window);
  let view;
  try {
    if (value?.window === value) view = value;
    else if (value?.nodeType === Node.DOCUMENT_NODE) view = value.defaultView;
  } catch {
    // Another site's location does not let itself be looked at.
  }
  if (!view) return value;
  return {
    get location() { return standInFor(view.location, view); },
    set location(to) { navigateTo(view.location, to); },
    // No window of the copy has the origin that the script expects.
    postMessage: (/** @type {any} */ message, /** @type {any} */ to, /** @type {any} */ transfer) => view.postMessage(message, { targetOrigin: '*', transfer: transfer ?? to?.transfer }),
  };
}

/**
 * Serves `location = x`, where the name may be a variable of the script's own.
 * @param {unknown} current
 * @param {(value: unknown) => void} assign
 * @returns {object}
 */
function assignment(current, assign) {
  return Object.defineProperty({}, 'to', { set: current === location ? (value) => void navigateTo(location, value) : assign });
}

/**
 * Catches navigation by scripts that were not rewritten, such as those run through eval. The browser has
 * resolved their reference against the file, so it is worked out again against the live address.
 * @param {any} event
 */
function onNavigate(event) {
  if (steering || !event.cancelable || event.destination.sameDocument || event.sourceElement || event.formData || event.navigationType === 'reload' || event.navigationType === 'traverse') return;
  const to = new URL(event.destination.url);
  const folder = new URL('.', location.href).href;
  const isInside = to.href.startsWith(ROOT);
  let reference = to.href;
  if (to.href.startsWith(folder)) reference = to.href.slice(folder.length);
  else if (isInside) return;
  else if (to.protocol === location.protocol && to.host === location.host) reference = to.pathname + to.search + to.hash;
  const url = was.has(reference) ? undefined : toLive(reference);
  const file = url && lookUp(url)?.file;
  if (!url || (isInside && (!file || to.href.startsWith(ROOT + file))) || (url.href === to.href && !file)) return;
  event.preventDefault();
  void Promise.resolve().then(() => navigateTo(location, url, event.navigationType === 'replace'));
}

/**
 * Follows a link whose address had not been looked up when it was made.
 * @param {MouseEvent} event
 */
function onClick(event) {
  const link = /** @type {any} */ (event.composedPath().find((node) => /^(a|area)$/.test(/** @type {any} */ (node).localName)));
  const stored = link && native.getAttribute.call(link, 'href');
  if (event.defaultPrevented || !liveLinks.has(stored)) return;
  event.preventDefault();
  withLocal(stored, true, (local) => {
    liveLinks.delete(stored);
    native.setAttribute.call(link, 'href', local);
    link.dispatchEvent(new MouseEvent('click', { ctrlKey: event.ctrlKey, metaKey: event.metaKey, shiftKey: event.shiftKey }));
  });
}

/**
 * Sends a GET form to the page that was saved for just those values, if there is one.
 * @param {HTMLFormElement} form
 */
function aimForm(form) {
  const url = toLive(attributeOf(form, 'action') ?? '');
  if (!url || /post/i.test(native.getAttribute.call(form, 'method') ?? '')) return;
  url.search = new URLSearchParams(/** @type {any} */ (new FormData(form))).toString();
  const file = lookUp(url)?.file;
  if (!file) return;
  was.set(ROOT + file, attributeOf(form, 'action') ?? '');
  native.setAttribute.call(form, 'action', ROOT + file);
}

function hookHistory() {
  for (const method of ['pushState', 'replaceState']) {
    hookMethod(History.prototype, method, (call, self, [state, title, reference]) => {
      const url = reference === undefined || reference === null ? undefined : toLive(reference);
      if (!url) return call.call(self, state, title, reference);
      const own = new URL(page.url);
      const isOwn = url.pathname === own.pathname && (url.search || !own.search);
      return call.call(self, state, title, location.href.replace(/[?#].*/, '') + (isOwn ? url.search : ROUTE + encodeURIComponent(url.pathname + url.search)) + url.hash);
    });
  }
}

function hookLocation() {
  const isOwn = (/** @type {unknown} */ self) => self === document;
  for (const property of ['URL', 'documentURI']) hookProperty(Document.prototype, property, { get: (self, get) => (isOwn(self) ? liveAddress().href : get()) });
  hookProperty(Node.prototype, 'baseURI', { get: liveBase });
  hookProperty(Document.prototype, 'domain', { get: () => liveAddress().hostname, set() {} });
  hookProperty(window, 'origin', { get: () => liveAddress().origin });
  hookProperty(MessageEvent.prototype, 'origin', { get: (self, get) => (self.source && /^(null|file:)/.test(get()) || get() === location.origin ? liveAddress().origin : get()) });
  for (const property of ['oldURL', 'newURL']) {
    hookProperty(HashChangeEvent.prototype, property, { get: (_, get) => liveAddress().href.split('#')[0] + (/#.*/.exec(get()) ?? '') });
  }
  hookHistory();
  hookMethod(HTMLFormElement.prototype, 'submit', (submit, form) => {
    aimForm(form);
    steering = /^(_self)?$/i.test(native.getAttribute.call(form, 'target') ?? ''); // otherwise this page stays
    submit.call(form);
  });
  addEventListener('submit', (event) => aimForm(/** @type {HTMLFormElement} */ (event.target)));
  addEventListener('click', onClick);
  /** @type {any} */ (window).navigation?.addEventListener('navigate', onNavigate);
}
