// The runtime inside a worker. Its first message says which script to run.

import { textOf } from './answer.js';
import { blobAddress, hookBlobs } from './blobs.js';
import { compile, mapCode } from './code.js';
import { assignment, hookEvaluation } from './evaluation.js';
import { dispatch, hookMethod, listen } from './hook.js';
import { placeOf } from './keys.js';
import { Linker } from './linker.js';
import { hookRequests } from './requests.js';
import { hookStreams } from './streams.js';
import { hookWorkers } from './workers.js';
import { pinWorld } from './world.js';

/** @import { Answer, Ask } from './answer.js' */
/** @import { Start } from './workers.js' */

const scope = /** @type {any} */ (globalThis);

/** @param {Start} start */
async function run({ address, text, isModule, scripts, world, runtime, port, client }) {
  const saved = new Map(scripts.map((answer) => [answer.url, answer]));
  /** @type {(reference: unknown) => URL | undefined} */
  const resolve = (reference) =>
    /^(blob|data):/.test(String(reference)) ? undefined : new URL(String(reference), address);
  /** @type {(ask: Ask) => Promise<Answer | undefined>} */
  const later = (ask) =>
    new Promise((deliver) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => deliver(data);
      port.postMessage({ ...ask, url: ask.url.href }, [port2]);
    });
  /** @type {(url: URL) => Answer | undefined} */
  const loaded = (url) =>
    saved.get(url.href) ?? [...saved.values()].find((answer) => placeOf(new URL(answer.url)) === placeOf(url));
  /** @type {(url: URL, isGuess?: boolean) => Promise<Answer | undefined>} */
  const load = async (url, isGuess) => {
    const answer = saved.get(url.href) ?? (await later({ url, isGuess }));
    if (answer) saved.set(url.href, answer);
    return answer;
  };
  /** @type {(url: URL) => void} */
  const miss = (url) => port.postMessage({ url: url.href });
  const linker = new Linker(loaded, load, (css) => css);

  hookBlobs();
  hookEvaluation();
  hookRequests({ resolve, later, now: ({ url }) => loaded(url) });
  hookStreams();
  hookWorkers({
    runtime,
    resolve,
    later,
    miss,
    base: () => address,
    world: () => world,
    scripts: async () => scripts,
    track: (work) => work,
  });
  pinWorld(world);
  Object.defineProperties(scope, {
    location: { value: new URL(address) },
    origin: { value: new URL(address).origin, writable: true },
  });
  scope.__sk = Object.assign((/** @type {unknown} */ value) => value, {
    code: mapCode,
    assign: (/** @type {unknown} */ _, /** @type {(value: unknown) => void} */ set) => assignment(set),
    meta: (/** @type {string} */ url) => linker.meta(url || address),
    /** @type {(base: string, specifier: unknown, options: any) => Promise<unknown>} */
    import: async (base, specifier, options) => import(await linker.prepare(specifier, base || address), options),
  });
  hookMethod(scope, 'importScripts', (call, _, references) => {
    for (const reference of references) {
      const url = resolve(reference);
      const answer = url && loaded(url);
      if (url && !answer) miss(url);
      if (url && answer?.status !== 200)
        throw new DOMException(`The script at '${url}' failed to load.`, 'NetworkError');
      call(answer ? blobAddress(compile(textOf(answer), answer.url).link()) : reference);
    }
  });

  if (isModule) {
    await import(await (text === undefined ? linker.prepare(address, address) : linker.prepareText(text, address)));
  } else {
    const own = text === undefined && (await load(new URL(address)));
    await preload(own ? textOf(own) : (text ?? ''), resolve, (url) => load(url, true), new Set());
    scope.importScripts(text === undefined ? address : blobAddress(mapCode(text)));
  }
  if (!client) return;
  const connect = new MessageEvent('connect', { ports: [client], source: client });
  scope.onconnect?.(connect);
  dispatch(scope, connect);
}

/**
 * Loads what a script names in its calls of importScripts, and so on, for a worker that never ran at capture.
 * @param {string} code
 * @param {(reference: string) => URL | undefined} resolve
 * @param {(url: URL) => Promise<Answer | undefined>} load
 * @param {Set<string>} seen
 */
async function preload(code, resolve, load, seen) {
  const lists = code.match(/importScripts\([^;\n]{0,1000}/g) ?? [];
  await Promise.all(
    (lists.join().match(/"[^"\s]+\.js[^"\s]*"|'[^'\s]+\.js[^'\s]*'/g) ?? []).map(async (literal) => {
      const url = resolve(literal.slice(1, -1));
      const answer = url && !seen.has(url.href) && seen.add(url.href) && (await load(url));
      if (answer) await preload(textOf(answer), resolve, load, seen);
    }),
  );
}

/**
 * @type {MessageEvent[] | undefined} The first message, and then the page's own until there is someone to hear them.
 */
let early = [];
listen(scope, 'message', async (/** @type {MessageEvent} */ event) => {
  if (!early) return;
  event.stopImmediatePropagation();
  if (early.push(event) > 1) return;
  await run(event.data).catch(reportError); // so that it reaches the page, as it would from the worker's own top level
  const missed = early.slice(1);
  early = undefined;
  for (const { data, ports } of missed) dispatch(scope, new MessageEvent('message', { data, ports: [...ports] }));
});
