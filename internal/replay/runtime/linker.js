// Runs ES modules, which browsers refuse to load from file://, out of blobs. Pages and workers both use it.

import { bodyOf, textOf } from './answer.js';
import { blobAddress, createObjectURL, textAt } from './blobs.js';
import { compile } from './code.js';

/** @import { Answer } from './answer.js' */
/** @import { Compiled } from './code.js' */
/** @typedef {Record<string, string>} Specifiers */

/**
 * An import that cannot name its blob begins with this, and is left to an import map. Unmapped, it cannot reach the
 * network.
 */
export const SPECIFIER = 'sitekeep:';

/** @type {(specifier: string, base: string) => string} Gives an address, or the specifier if it is a bare name. */
const absolute = (specifier, base) =>
  (/^(\.{0,2}\/|[a-z]+:)/.test(specifier) && URL.parse(specifier, base)?.href) || specifier;

export class Linker {
  /** @type {Record<string, Specifiers>} The site's import maps, by scope. The top level has the empty one. */
  scopes = {};
  /** @type {Map<Answer, Compiled>} */
  compiled = new Map();
  /** @type {Map<Answer, string>} */
  blobs = new Map();
  /** @type {Set<string>} The addresses that some blob names with SPECIFIER. */
  unlinked = new Set();

  /**
   * @param {(url: URL) => Answer | undefined} loaded
   * @param {(url: URL) => Promise<Answer | undefined>} load
   * @param {(css: string, base: string) => string} mapCSS
   */
  constructor(loaded, load, mapCSS) {
    this.loaded = loaded;
    this.load = load;
    this.mapCSS = mapCSS;
  }

  /**
   * @param {{imports?: Specifiers, scopes?: Record<string, Specifiers>}} map
   * @param {string} base
   */
  addImportMap({ imports = {}, scopes = {} }, base) {
    for (const [scope, specifiers] of Object.entries({ '': imports, ...scopes })) {
      const known = (this.scopes[scope && new URL(scope, base).href] ??= Object.create(null));
      for (const from of Object.keys(specifiers))
        known[absolute(from, base)] ??= absolute(String(specifiers[from]), base);
    }
  }

  /**
   * @param {string} specifier
   * @param {string} importer
   * @returns {string} an address, unless it is a bare name that no map has
   */
  resolve(specifier, importer) {
    /** @type {(keys: object, text: string) => string[]} */
    const covering = (keys, text) =>
      Object.keys(keys)
        .filter((key) => key === text || ((!key || key.endsWith('/')) && text.startsWith(key)))
        .sort((a, b) => b.length - a.length);
    const wanted = absolute(specifier.replace(SPECIFIER, ''), importer);
    for (const scope of covering(this.scopes, importer)) {
      const [from] = covering(this.scopes[scope], wanted);
      if (from) return this.scopes[scope][from] + wanted.slice(from.length);
    }
    return wanted;
  }

  /**
   * @param {Answer} answer
   * @returns {Compiled | undefined} unless it is JSON, a style sheet or the like
   */
  codeOf(answer) {
    if (!/script/.test(answer.headers['content-type'])) return undefined;
    if (!this.compiled.has(answer)) this.compiled.set(answer, compile(textOf(answer), answer.url));
    return this.compiled.get(answer);
  }

  /**
   * Returns what an import is to name. A module names its imports by their blobs, except in a cycle, where none exists
   * yet.
   * @param {string} address
   * @param {Answer[]} [importers]
   * @returns {string}
   */
  link(address, importers = []) {
    if (!/^https?:/.test(address)) return address;
    const answer = this.loaded(new URL(address));
    if (!answer || answer.status >= 400 || importers.includes(answer)) {
      this.unlinked.add(address);
      return SPECIFIER + address;
    }
    if (!this.blobs.has(answer)) {
      const code = this.codeOf(answer)?.link((specifier) =>
        this.link(this.resolve(specifier, answer.url), [...importers, answer]),
      );
      const css =
        /css/.test(answer.headers['content-type']) && blobAddress(this.mapCSS(textOf(answer), answer.url), 'text/css');
      this.blobs.set(answer, code === undefined ? css || createObjectURL(bodyOf(answer)) : blobAddress(code));
    }
    return this.blobs.get(answer) ?? '';
  }

  /**
   * Loads the answers of some modules and of all that they import.
   * @param {string[]} specifiers
   * @param {string} importer
   * @param {Set<string>} [seen]
   * @returns {Promise<void>}
   */
  async loadAll(specifiers, importer, seen = new Set()) {
    await Promise.all(
      specifiers.map(async (specifier) => {
        const address = this.resolve(specifier, importer);
        if (!/^https?:/.test(address) || seen.has(address)) return;
        seen.add(address);
        const answer = await this.load(new URL(address));
        if (answer && !this.blobs.has(answer)) await this.loadAll(this.codeOf(answer)?.imports ?? [], answer.url, seen);
      }),
    );
  }

  /**
   * @param {string} source of a module that has no file
   * @param {string} base
   * @returns {Promise<string>} its blob
   */
  async prepareText(source, base) {
    const code = compile(source, base);
    await this.loadAll(code.imports, base);
    return blobAddress(code.link((specifier) => this.link(this.resolve(specifier, base))));
  }

  /**
   * @param {unknown} specifier
   * @param {string} importer
   * @returns {Promise<string>} what import() is to name
   */
  async prepare(specifier, importer) {
    const address = this.resolve(String(specifier), importer);
    const text = textAt(address);
    if (text) return this.prepareText(await text, importer);
    await this.loadAll([String(specifier)], importer);
    const blob = this.link(address);
    if (blob.startsWith(SPECIFIER)) throw new TypeError(`Failed to fetch dynamically imported module: ${address}`);
    return blob;
  }

  /** @type {Map<string, {url: string, resolve: (specifier: string) => string}>} */
  metas = new Map();

  /**
   * @param {string} url
   * @returns {object} what stands in for import.meta
   */
  meta(url) {
    if (!this.metas.has(url)) this.metas.set(url, { url, resolve: (specifier) => this.resolve(specifier, url) });
    return this.metas.get(url) ?? {};
  }
}
