// Looks up what the copy holds for a request, and loads it. Package replay writes what is read here.

import { noticeMiss } from './absent.js';
import { addToHead, create, remove } from './dom.js';
import { locateOwn } from './files.js';
import { listen } from './hook.js';
import { digestOf, fieldsOf, hashOf, placeOf, queryOf } from './keys.js';
import { nearest } from './match.js';
import { ownName } from './page.js';
import { bodyOf } from './answer.js';
import { describeAsking } from './provenance.js';
import { nearestSize, withoutSizes } from './sizes.js';

/** @import { Answer, Ask } from './answer.js' */
/** @import { Fields } from './keys.js' */

/**
 * @typedef {object} Entry
 * @property {string} [file] relative to the top of the copy; missing if the site itself had nothing
 * @property {string} [answer] names the script that carries the body
 * @property {number} [status] that the site gave instead of a file
 * @property {boolean} [runs] whether it is a page that has the runtime
 * @property {boolean} [isFragment] whether it is markup that only a script loaded, which cannot be opened by itself
 * @property {string} [content] is the same for entries of one place that have the same answer
 * @property {Fields} [fields] beyond those of its query, with digests for the values of its body
 * @property {string[]} [nonces] the fields that held a reading of the clock or a random number
 * @property {string[]} [echoes] the fields whose values its JSON repeats
 * @property {string} [callback] the field that names the function which its script calls
 *
 * @typedef {Record<string, Record<string, Entry>>} Table by place, then by the rest of the key
 * @typedef {Entry & {method: string, query: string, fields: Fields, content: string}} Match
 */

const nativeFetch = fetch;
const PICTURE_FILE = /\.(png|jpe?g|gif|webp|avif)$/i;

export class Archive {
  /** @type {Map<string, Map<string, Match>>} */
  places = new Map();
  /** @type {Map<string, Answer>} */
  answers = new Map();
  /** @type {Map<string, Promise<unknown> | undefined>} Our own scripts, each with its promise until it has run. */
  scripts = new Map();
  /** @type {Map<string, Map<string, Match>> | undefined} Pictures by their addresses without sizes, and with. */
  sizes;
  /** How many pieces of work are under way, which a verifier waits for. */
  pending = 0;

  /**
   * @param {string} home
   * @param {number} shards
   */
  constructor(home, shards) {
    this.home = home;
    this.shards = shards;
  }

  /**
   * @template T
   * @param {Promise<T>} work
   * @returns {Promise<T>}
   */
  async track(work) {
    this.pending++;
    try {
      return await work;
    } finally {
      this.pending--;
    }
  }

  /** @param {Table} table */
  addTable(table) {
    this.sizes = undefined;
    for (const place of Object.keys(table)) {
      const variants = this.places.get(place) ?? new Map();
      this.places.set(place, variants);
      for (const rest of Object.keys(table[place])) {
        const [entry, [query, method = 'GET']] = [table[place][rest], rest.split(' ')];
        const fields = Object.assign(fieldsOf(query), entry.fields);
        variants.set(rest, { content: '', ...entry, query, fields, method: method === 'XHR' ? 'GET' : method });
      }
    }
  }

  /**
   * Runs one of the copy's own scripts, which is the one way to read a file from file://.
   * @param {string} file
   * @returns {Promise<unknown> | undefined} undefined once it has run
   */
  run(file) {
    if (!this.scripts.has(file)) {
      this.scripts.set(
        file,
        this.track(
          new Promise((resolve) => {
            const script = create('script', { src: locateOwn(file) });
            for (const type of ['load', 'error'])
              listen(script, type, () => resolve(this.scripts.set(file, undefined)));
            remove(addToHead(script)); // it has begun to load, and the page is not to see it
          }),
        ),
      );
    }
    return this.scripts.get(file);
  }

  /** @type {(url: URL) => string} */
  shardOf = (url) => `index/${hashOf(placeOf(ownName(url))) % this.shards}.js`;

  /**
   * @param {Ask} ask
   * @returns {Promise<unknown> | undefined} what to wait for, on a large site, before find can be trusted
   */
  awaits(ask) {
    return this.shards && !this.search(ask)?.isSure ? this.run(this.shardOf(ask.url)) : undefined;
  }

  /**
   * @param {Ask} ask
   * @returns {{candidate: Match, isSure: boolean} | undefined}
   */
  search({ url, method = 'GET', fields: extra }) {
    const [named, own] = [url, ownName(url)].map((address) => this.places.get(placeOf(address)));
    const variants = named && own && named !== own ? new Map([...own, ...named]) : (named ?? own);
    const exact = method === 'GET' && !extra?.['@'] && variants?.get(queryOf(url));
    if (exact) return { candidate: exact, isSure: true };
    const fields = fieldsOf(queryOf(url));
    for (const [name, value] of Object.entries(extra ?? {})) fields[name] = name[0] === ':' ? digestOf(value) : value;
    const candidates = [...(variants?.values() ?? [])].filter((candidate) => candidate.method === method);
    const found = nearest(fields, candidates, () => describeAsking(url, { ...fieldsOf(url.search), ...extra }));
    if (found || method !== 'GET') return found ?? (method === 'HEAD' ? this.search({ url }) : undefined);
    const candidate = this.otherSize(placeOf(url) + queryOf(url));
    return candidate && { candidate, isSure: false };
  }

  /**
   * @param {string} key
   * @returns {Match | undefined} the same picture in the nearest size
   */
  otherSize(key) {
    if (withoutSizes(key) === key) return undefined;
    if (!this.sizes) {
      this.sizes = new Map();
      for (const [place, variants] of this.places) {
        for (const [rest, match] of variants) {
          const form = PICTURE_FILE.test(match.file ?? '') && withoutSizes(place + rest);
          if (form) this.sizes.set(form, (this.sizes.get(form) ?? new Map()).set(place + rest, match));
        }
      }
    }
    const stored = this.sizes.get(withoutSizes(key));
    return stored?.get(nearestSize(key, [...stored.keys()]) ?? '');
  }

  /** @type {(ask: Ask) => Match | undefined} */
  find = (ask) => this.search(ask)?.candidate;

  /**
   * Finds a page for a reader. Another query is another page, unless the evidence says otherwise.
   * @param {URL} url
   * @returns {Match | undefined}
   */
  findPage(url) {
    const { candidate, isSure } = this.search({ url }) ?? {};
    if (candidate?.isFragment) return url.search ? this.findPage(new URL(url.pathname, url)) : undefined;
    if (candidate && isSure && !candidate.fields['@']) return candidate;
    // A page that has never had a query is a file, whose scripts may read one.
    const knowsAll = !this.shards || (this.scripts.has(this.shardOf(url)) && !this.scripts.get(this.shardOf(url)));
    const variants = this.places.get(placeOf(ownName(url)));
    const bare = variants?.get('');
    const isAlone = [...(variants?.values() ?? [])].every((other) => !other.query || other.content === bare?.content);
    return knowsAll && bare && !bare.isFragment && (isAlone || candidate === bare) ? bare : undefined;
  }

  /**
   * @param {string} id
   * @returns {Promise<Answer | undefined>}
   */
  async load(id) {
    if (!this.answers.has(id)) await this.run(`answers/${id}.js`);
    const answer = this.answers.get(id);
    if (answer?.gzip && !answer.bytes) {
      const unpacked = new Response(bodyOf(answer).stream().pipeThrough(new DecompressionStream('gzip')));
      answer.bytes = new Uint8Array(await this.track(unpacked.arrayBuffer()));
    }
    return answer;
  }

  /**
   * @param {Ask} ask
   * @returns {Promise<Answer | undefined>}
   */
  async later(ask) {
    await this.awaits(ask);
    const match = this.find(ask);
    if (match?.answer) await this.load(match.answer);
    if (!match?.file || match.answer || !this.home.startsWith('http')) return this.now(ask);
    const response = await this.track(nativeFetch(`${this.home}../${match.file}`));
    const bytes = new Uint8Array(await this.track(response.arrayBuffer()));
    return {
      url: ask.url.href,
      status: response.status,
      headers: { 'content-type': response.headers.get('content-type') ?? '' },
      bytes,
    };
  }

  /**
   * Is later for a request that cannot wait, whose answer the page has loaded beforehand.
   * @param {Ask} ask
   * @returns {Answer | undefined}
   */
  now(ask) {
    const match = this.find(ask);
    const answer = this.answers.get(match?.answer ?? '');
    if (answer && (!answer.gzip || answer.bytes)) return match?.echoes ? { ...answer, echoes: match.echoes } : answer;
    if (match?.status) return { url: ask.url.href, status: match.status, headers: {}, text: '' };
    if ((!match || match.file) && !ask.isGuess)
      this.miss(ask.url, (ask.method ?? 'GET') === 'GET' ? 'data' : undefined);
    return undefined;
  }

  /**
   * Tells a verifier, and anyone with the console open, that the copy lacks something.
   * @param {URL} url
   * @param {'resource' | 'data'} [role] if a plain GET would get it
   */
  miss(url, role) {
    console.warn(`sitekeep: not in this copy: ${url}`);
    noticeMiss(url);
    dispatchEvent(new CustomEvent('sitekeep-miss', { detail: { url: url.href, role } }));
  }
}
