// Replaces the browser's methods and accessors, and keeps the originals.

/**
 * Returns a method, getter or setter as a plain function that takes its receiver first. It goes on
 * working whatever a page does to the prototype, as Prototype.js does to Element.prototype.remove.
 * @param {any} owner
 * @param {string} name
 * @param {'value' | 'get' | 'set'} [part]
 * @returns {(self: any, ...args: any[]) => any}
 */
export function borrow(owner, name, part = 'value') {
  const original = Object.getOwnPropertyDescriptor(owner, name)?.[part];
  return (self, ...args) => Reflect.apply(original, self, args);
}

/**
 * Replaces a method. The replacement is given a function that calls the original on the same receiver.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (...args: any[]) => any, self: any, args: any[]) => any} replacement
 */
export function hookMethod(owner, name, replacement) {
  if (!owner?.[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => replacement((...given) => Reflect.apply(original, self, given), self, args),
  });
}

/**
 * Replaces either half of an accessor.
 * @param {any} owner
 * @param {string} name
 * @param {{get?: (self: any, get: () => any) => any, set?: (self: any, value: any, set: (value: any) => void) => void}}
 *   hooks
 */
export function hookProperty(owner, name, { get: reads, set: writes }) {
  const { get, set, configurable } = (owner && Object.getOwnPropertyDescriptor(owner, name)) ?? {};
  if (!get || !configurable) return;
  Object.defineProperty(owner, name, {
    get: reads ? new Proxy(get, { apply: (_, self) => reads(self, () => Reflect.apply(get, self, [])) }) : get,
    set:
      writes && set
        ? new Proxy(set, {
            apply: (_, self, [value]) => writes(self, value, (stored) => Reflect.apply(set, self, [stored])),
          })
        : set,
  });
}

/**
 * Replaces a global constructor. Subclasses and instanceof go on working.
 * @param {string} name
 * @param {(construct: (...args: any[]) => any, args: any[]) => object} replacement
 */
export function hookConstructor(name, replacement) {
  const scope = /** @type {any} */ (globalThis);
  if (!scope[name]) return;
  scope[name] = new Proxy(scope[name], {
    construct: (Original, args, subclass) =>
      replacement((...given) => Reflect.construct(Original, given, subclass), args),
  });
}

/**
 * Returns what a function gives, or undefined if the browser refuses, as it does a look into a window of another
 * origin.
 * @template T
 * @param {() => T} action
 * @returns {T | undefined}
 */
export function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export const listen = borrow(EventTarget.prototype, 'addEventListener');
export const dispatch = borrow(EventTarget.prototype, 'dispatchEvent');
