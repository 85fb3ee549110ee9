// Connects a page's module scripts, import maps and worklets to the linker.

import { textAt } from './blobs.js';
import { compile } from './code.js';
import { mapCSS } from './css.js';
import { addToHead, create, remove, setText } from './dom.js';
import { attempt, hookMethod } from './hook.js';
import { Linker, SPECIFIER } from './linker.js';
import { context, liveBase, toLive } from './page.js';

/** @type {(url: URL) => import('./answer.js').Answer | undefined} */
function loaded(url) {
  const answer = context.archive.answers.get(context.archive.find({ url })?.answer ?? '');
  return answer?.gzip && !answer.bytes ? undefined : answer;
}

export const linker = new Linker(loaded, (url) => context.archive.later({ url }), mapCSS);

/** @type {Set<string>} What our own import maps have mapped. */
const mapped = new Set();
/** @type {Set<string>} What the page's own markup imports. A script may yet make the import map for it. */
const named = new Set();

/**
 * Adds an import map for the imports that could not name their blobs, as far as those are loaded.
 * @param {string[]} [specifiers] that the page's own markup names
 */
export function mapModules(specifiers = []) {
  /** @type {Record<string, string>} */
  const imports = {};
  /** @type {(specifier: string, address: string) => void} */
  const add = (specifier, address) => {
    const blob = mapped.has(specifier) ? SPECIFIER : linker.link(address);
    if (blob.startsWith(SPECIFIER) || blob === specifier) return;
    mapped.add(specifier);
    imports[specifier] = blob;
  };
  for (const specifier of specifiers) named.add(specifier);
  for (const specifier of named) add(specifier, linker.resolve(specifier, liveBase()));
  for (const address of linker.unlinked) add(SPECIFIER + address, address);
  if (!Object.keys(imports).length) return;
  const map = create('script', { type: 'importmap' });
  setText(map, JSON.stringify({ imports }));
  remove(addToHead(map));
}

/**
 * @param {string} text of an import map
 * @returns {string} an empty one for the browser, whose addresses would be live
 */
export function noteImportMap(text) {
  attempt(() => linker.addImportMap(JSON.parse(text), liveBase())); // a browser ignores a malformed one too
  if (named.size) mapModules();
  return '{}';
}

/**
 * Serves import().
 * @param {string} base empty in a script that has no file
 * @param {unknown} specifier
 * @param {any} [options]
 * @returns {Promise<unknown>}
 */
export function importModule(base, specifier, options) {
  return context.archive
    .track(
      (async () => {
        const blob = await linker.prepare(specifier, base || liveBase());
        mapModules();
        return blob;
      })(),
    )
    .then((blob) => import(blob, options));
}

/** @type {(specifier: string) => string} */
const importing = (specifier) => `await __sk.import("",${JSON.stringify(specifier)})`;

/** @type {(reference: string) => string} Gives the src that runs a module script which a script made. */
export function moduleLoader(reference) {
  const url = toLive(reference);
  return url ? `data:text/javascript,${encodeURIComponent(importing(url.href))}` : reference;
}

/**
 * @param {string} source of a module script that a script made
 * @returns {string} one that loads its imports first
 */
export function mapInlineModule(source) {
  if (source.startsWith('await __sk.import(')) return source;
  const code = compile(source);
  return code.imports.length ? importing(`data:text/javascript,${encodeURIComponent(source)}`) : code.link();
}

export function hookWorklets() {
  // A worklet has no location, timers or fetch, so all that it needs of the runtime is a stand-in that does nothing.
  const standIn = 'data:text/javascript,globalThis.__sk??=Object.assign((x)=>x,{code:(x)=>x,meta:(url)=>({url})})';
  hookMethod(globalThis.Worklet?.prototype, 'addModule', async (add, _, [reference, options]) => {
    const text = textAt(String(reference));
    const blob = await (text
      ? linker.prepareText(await text, liveBase())
      : linker.prepare(toLive(reference) ?? reference, liveBase()));
    await add(standIn);
    return add(`data:text/javascript,${encodeURIComponent(await (await fetch(blob)).text())}`, options).catch(() =>
      add(blob, options),
    );
  });
}
