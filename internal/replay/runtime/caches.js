// Stands in for Cache Storage, which file:// lacks, and whose add() would ask the network. It lasts as long as the
// page.

import { toLive } from './page.js';

/** @type {(request: any, options?: CacheQueryOptions) => string} */
function keyOf(request, options) {
  const address = String(toLive(request?.url ?? request) ?? request?.url ?? request);
  return address.split(options?.ignoreSearch ? /[?#]/ : '#')[0];
}

class PageCache {
  /** @type {Map<string, Response>} */
  responses = new Map();

  /** @type {(request?: unknown, options?: CacheQueryOptions) => string[]} */
  find = (request, options) =>
    [...this.responses.keys()].filter((key) => !request || keyOf(key, options) === keyOf(request, options));

  /** @type {Cache['matchAll']} */
  matchAll = async (request, options) =>
    this.find(request, options).flatMap((key) => this.responses.get(key)?.clone() ?? []);

  /** @type {Cache['match']} */
  match = async (request, options) => (await this.matchAll(request, options))[0];

  /** @type {Cache['keys']} */
  keys = async (request, options) => this.find(request, options).map((key) => new globalThis.Request(key));

  /** @type {Cache['put']} */
  put = async (request, response) => void this.responses.set(keyOf(request), response);

  /** @type {Cache['delete']} */
  delete = async (request, options) =>
    this.find(request, options).filter((key) => this.responses.delete(key)).length > 0;

  /** @type {Cache['add']} */
  add = async (request) => {
    const response = await globalThis.fetch(request);
    if (!response.ok) throw new TypeError('Request failed');
    await this.put(request, response);
  };

  /** @type {(requests: RequestInfo[]) => Promise<void>} */
  addAll = async (requests) => void (await Promise.all([...requests].map(this.add)));
}

export function hookCaches() {
  /** @type {Map<string, PageCache>} */
  const all = new Map();
  /** @type {Record<keyof CacheStorage, (...args: any[]) => Promise<unknown>>} */
  const storage = {
    open: async (name) => all.get(name) ?? all.set(name, new PageCache()).get(name),
    has: async (name) => all.has(name),
    delete: async (name) => all.delete(name),
    keys: async () => [...all.keys()],
    async match(request, options) {
      const found = await Promise.all([...all.values()].map((cache) => cache.match(request, options)));
      return found.find(Boolean);
    },
  };
  Object.defineProperty(window, 'caches', { value: storage, configurable: true });
}
