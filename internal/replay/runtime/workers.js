// Starts workers, which browsers refuse to load from file://, out of a blob that holds the runtime of worker.js.

import { blobAddress, textAt } from './blobs.js';
import { borrow, dispatch, hookConstructor, hookMethod, listen } from './hook.js';

/** @import { Answer, Ask } from './answer.js' */

/**
 * @typedef {object} Host what a page or a worker gives the workers that it starts
 * @property {string} runtime the source of worker.js
 * @property {() => string} base
 * @property {() => import('./world.js').World} world
 * @property {(reference: unknown) => URL | undefined} resolve
 * @property {(ask: Ask) => Promise<Answer | undefined>} later
 * @property {(url: URL) => void} miss
 * @property {() => Promise<Answer[]>} scripts those that a worker may import, since importScripts cannot wait
 * @property {<T>(work: Promise<T>) => Promise<T>} track
 *
 * @typedef {object} Start a worker's first message
 * @property {string} address
 * @property {string} [text] its script, if that has no live address
 * @property {boolean} isModule
 * @property {Answer[]} scripts
 * @property {import('./world.js').World} world
 * @property {string} runtime
 * @property {MessagePort} port for its requests
 * @property {MessagePort} [client] if it stands in for a shared worker
 */

/**
 * @param {Host} host
 * @param {unknown} reference
 * @param {WorkerOptions | undefined} options
 * @param {(address: string, options: object) => Worker} construct
 * @param {MessagePort} [client]
 * @returns {Worker}
 */
function startWorker(host, reference, options, construct, client) {
  const [url, text] = [host.resolve(reference), textAt(String(reference))];
  if (!url && !text) return construct(String(reference), options ?? {});
  const worker = construct(blobAddress(host.runtime), { name: options?.name });
  const { port1, port2: port } = new MessageChannel();
  port1.onmessage = async ({ data, ports: [reply] }) => {
    if (reply) reply.postMessage(await host.later({ ...data, url: new URL(data.url) }));
    else host.miss(new URL(data.url));
  };
  /** @type {unknown[][]} */
  const held = [];
  worker.postMessage = (/** @type {unknown[]} */ ...args) => void held.push(args);
  void host.track(
    (async () => {
      /** @type {Start} */
      const start = {
        address: url?.href ?? host.base(),
        text: await text,
        isModule: options?.type === 'module',
        scripts: await host.scripts(),
        world: host.world(),
        runtime: host.runtime,
        port,
        client,
      };
      Reflect.deleteProperty(worker, 'postMessage');
      const post = borrow(Worker.prototype, 'postMessage');
      post(worker, start, client ? [port, client] : [port]);
      for (const args of held) post(worker, ...args);
    })(),
  );
  return worker;
}

/** @param {Host} host */
export function hookWorkers(host) {
  hookConstructor('Worker', (construct, [reference, options]) => startWorker(host, reference, options, construct));
  // No shared worker starts from file://, so each page gets a worker of its own that behaves like one.
  hookConstructor('SharedWorker', (_, [reference, options]) => {
    const { port1, port2 } = new MessageChannel();
    const shared = Object.assign(new EventTarget(), { port: port1 });
    const worker = startWorker(host, reference, options, (...args) => new Worker(...args), port2);
    listen(worker, 'error', () => dispatch(shared, new Event('error')));
    return shared;
  });
}

/**
 * A copy has all that a service worker would cache. One seems to register, so that an app which waits for that goes on.
 */
export function hookServiceWorkers() {
  const container = globalThis.ServiceWorkerContainer?.prototype;
  if (!container) return;
  const registration = Object.assign(new EventTarget(), {
    active: null,
    installing: null,
    waiting: null,
    update: async () => {},
    unregister: async () => true,
  });
  hookMethod(container, 'register', async () => registration);
  hookMethod(container, 'getRegistration', async () => undefined);
  hookMethod(container, 'getRegistrations', async () => []);
  Object.defineProperty(container, 'ready', { get: async () => registration });
}
