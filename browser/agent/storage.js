// Watches what a page keeps from one load to the next, and clears it.

import { attempt, shared, takeFromSession } from './base.js';

const OWN_COOKIES = 'sitekeep-cookies';

export const cookies = {
  /** @type {string[]} What the page set as it loaded, which goes to Go's jar. */
  atLoad: [],
  /**
   * What our actions set. A choice of language, say, must not colour other pages, so only this one sees it.
   * @type {Record<string, string>}
   */
  byActions: JSON.parse(takeFromSession(OWN_COOKIES) ?? '{}'),
};

{
  const { get, set } = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie') ?? {};
  Object.defineProperty(Document.prototype, 'cookie', {
    get() {
      const others = get
        ?.call(this)
        .split('; ')
        .filter((/** @type {string} */ pair) => pair && !(pair.split('=')[0] in cookies.byActions));
      return [...others, ...Object.values(cookies.byActions).filter(Boolean)].join('; ');
    },
    set(line) {
      const pair = String(line).split(';')[0].trim();
      const isRemoval =
        /max-age=(0|-)/i.test(line) || Date.parse(/expires=([^;]*)/i.exec(line)?.[1] ?? '') < Date.now();
      if (shared.exploring) {
        cookies.byActions[pair.split('=')[0]] = isRemoval ? '' : pair;
      } else {
        cookies.atLoad.push(String(line));
        set?.call(this, line);
      }
    },
  });
}

/** @returns {string} all that the page would find again after a reload */
export const kept = () =>
  attempt(() => [document.cookie, ...[localStorage, sessionStorage].flatMap(Object.entries)].join()) ?? '';
export const keptAtFirst = window === top ? kept() : '';

/** @param {boolean} isReload whether the same page is about to be loaded again, and is to find what it stored */
export function leaveStorage(isReload) {
  attempt(() => {
    // a sandboxed frame has no storage
    if (isReload) return sessionStorage.setItem(OWN_COOKIES, JSON.stringify(cookies.byActions));
    localStorage.clear();
    return sessionStorage.clear();
  });
}
