// Stands in for location, which no script can replace.

import { URL_PARTS } from './attributes.js';
import { indirectEval, nativeEval } from './evaluation.js';
import { attempt, hookProperty } from './hook.js';
import { post } from './messages.js';
import { navigate, reload } from './navigation.js';
import { liveAddress, liveBase } from './page.js';

/** @type {WeakMap<Location, object>} */
const standIns = new WeakMap();

/**
 * @param {any} view
 * @returns {object}
 */
function standInFor(view) {
  const actual = view.location;
  /** @returns {any} whose parts throw for a window that the browser keeps from us */
  const read = () => attempt(() => view.__sk.address()) ?? actual;
  const standIn =
    standIns.get(actual) ??
    Object.assign(Object.create(Location.prototype), {
      assign: (/** @type {unknown} */ to) => navigate(view, to),
      replace: (/** @type {unknown} */ to) => navigate(view, to, true),
      reload: () => reload(view),
      toString: () => read().href,
    });
  if (standIns.has(actual)) return standIn;
  for (const part of ['href', ...URL_PARTS]) {
    Object.defineProperty(standIn, part, {
      enumerable: true,
      get: () => read()[part],
      set(value) {
        const to = part === 'href' ? value : Object.assign(new URL(read().href), { [part]: value }).href;
        if (part !== 'hash') navigate(view, to);
        else if (new URL(to).hash !== read().hash) navigate(view, to.includes('#') ? to : `${to}#`);
      },
    });
  }
  standIns.set(actual, standIn);
  return standIn;
}

/**
 * @param {any} owner a window, or its document
 * @param {any} view
 * @returns {object} the owner, but for the members that need stand-ins
 */
function facadeOf(owner, view) {
  return new Proxy(
    {},
    {
      get(_, name) {
        if (name === 'location') return standInFor(view);
        if (owner === view && name === 'postMessage')
          return (/** @type {[any, any, any]} */ ...args) => post(view, ...args);
        return name === 'eval' && owner === view ? (view.__sk?.(view.eval) ?? view.eval) : owner[name];
      },
      set(_, name, value) {
        if (name === 'location') navigate(view, value);
        else owner[name] = value;
        return true;
      },
    },
  );
}

/**
 * Is the function that rewritten scripts call; see rewrite.StandIn.
 * @param {any} value
 * @param {unknown} [isValue] whether only a location is to be replaced, and not its owner
 * @returns {any}
 */
export function through(value, isValue) {
  if (value === location) return standInFor(window);
  if (value === nativeEval) return indirectEval;
  if (isValue || typeof value !== 'object' || value === null) return value;
  const view = attempt(() => (value.window === value ? value : value.nodeType === 9 && value.defaultView));
  return view?.window ? facadeOf(value, view) : value;
}

export function hookLocation() {
  for (const name of ['URL', 'documentURI']) {
    hookProperty(Document.prototype, name, { get: (self, get) => (self === document ? liveAddress().href : get()) });
  }
  hookProperty(Node.prototype, 'baseURI', { get: liveBase });
  hookProperty(Document.prototype, 'domain', { get: () => liveAddress().hostname, set() {} });
  hookProperty(window, 'origin', { get: () => liveAddress().origin });
  /** @type {Parameters<typeof hookProperty>[2]} */
  const ofThisFile = {
    get(_, get) {
      const real = URL.parse(get());
      return real?.pathname === location.pathname ? liveAddress(real).href : get();
    },
  };
  for (const name of ['oldURL', 'newURL']) hookProperty(HashChangeEvent.prototype, name, ofThisFile);
  hookProperty(/** @type {any} */ (window).NavigationHistoryEntry?.prototype, 'url', ofThisFile);
}
