// Finds the pages that have all the terms of a query. postings.go describes the index.

import { isUnspaced } from '../../terms/terms.js';

/** @typedef {{pages: number, ends: number[], batch: number, firsts: string[]}} Manifest */
/** @typedef {{page: number, inTitle: number, score: number, term: string, part: number}} Hit */
/** @typedef {{page: number, parts: number[]}} Result with the parts of its text that have the terms */

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const TITLE_LEVEL = 3;
/** Together these keep what one query loads under a megabyte. */
const MAX_TERMS = 8;
const MAX_SHARDS_OF_A_TERM = 2;

/** @type {(reference: string, isLink?: boolean) => string} The copy may be one file; see package pack. */
export const locate = (reference, isLink) =>
  /** @type {any} */ (window).sitekeepPack?.resolve(reference, isLink) ?? reference;

/** @type {Map<string, PromiseWithResolvers<any>>} */
const loading = new Map();
Object.assign(window, {
  arrived: (/** @type {string} */ name, /** @type {unknown} */ content) => loading.get(name)?.resolve(content),
});

/**
 * @param {string} name
 * @returns {Promise<any>} one file of the index
 */
export function load(name) {
  const file = loading.get(name) ?? Promise.withResolvers();
  if (!loading.has(name)) {
    loading.set(name, file);
    const script = Object.assign(document.createElement('script'), { src: locate(`search/${name}.js`) });
    script.addEventListener('error', () => file.reject(new Error(`${script.src} is missing`)));
    document.head.append(script);
  }
  return file.promise;
}

/**
 * @param {string} list
 * @returns {Generator<[page: number, level: number]>}
 */
function* decode(list) {
  for (const run of list.split(',')) {
    let [page, n, scale] = [0, 0, 1];
    for (const digit of run) {
      const value = DIGITS.indexOf(digit);
      n += (value % 32) * scale;
      scale *= 32;
      if (value >= 32) continue;
      page += Math.floor(n / 4);
      yield [page, n % 4];
      [n, scale] = [0, 1];
    }
  }
}

/** @type {(text: string) => string} Go sorts by code point, and JavaScript by UTF-16 unit. */
const sortable = (text) => [...text].map((letter) => letter.codePointAt(0)?.toString(16).padStart(6, '0')).join('');

/**
 * A word also finds those that begin with it, at less weight: "lock" finds "locks". A number or a short word finds only
 * itself.
 * @param {string} term
 * @param {Manifest} manifest
 * @returns {Promise<Map<number, Hit>>}
 */
async function hitsOf(term, { firsts, pages }) {
  const isPrefix = isUnspaced(term) ? [...term].length === 1 : term.length > 2 && !/\d$/.test(term);
  const first = Math.max(
    0,
    firsts.findLastIndex((other) => sortable(other) <= sortable(term)),
  );
  const numbers = [...firsts.keys()]
    .slice(first, first + MAX_SHARDS_OF_A_TERM)
    .filter((n) => n === first || (isPrefix && firsts[n].startsWith(term)));
  /** @type {Map<number, Hit>} */
  const hits = new Map();
  for (const entry of (await Promise.all(numbers.map((n) => load(`t${n}`)))).join('').split(' ')) {
    const [name, list] = entry.split(':');
    const [found, part] = name.split('!');
    if (found !== term && !(isPrefix && found.startsWith(term))) continue;
    for (const [page, level] of decode(list)) {
      const hit = hits.get(page) ?? { page, inTitle: 0, score: 0, term: found, part: 0 };
      if (part) {
        if (hit.term === found) hit.part = Number(part);
        continue;
      }
      const score = (2 + level) * (found === term ? 2 : 1);
      if (score > hit.score) Object.assign(hit, { score, term: found, part: 0 });
      if (level === TITLE_LEVEL) hit.inTitle = 1;
      hits.set(page, hit);
    }
  }
  for (const hit of hits.values()) hit.score *= Math.log(1 + pages / hits.size);
  return hits;
}

/**
 * @param {string[]} terms
 * @param {Manifest} manifest
 * @returns {Promise<Result[]>} the pages, the best first
 */
export async function find(terms, manifest) {
  const all = await Promise.all([...new Set(terms)].slice(0, MAX_TERMS).map((term) => hitsOf(term, manifest)));
  /** @type {(page: number, part: 'inTitle' | 'score') => number} */
  const sum = (page, part) => all.reduce((total, hits) => total + (hits.get(page)?.[part] ?? 0), 0);
  /** @type {(page: number) => number} */
  const tierOf = (page) => manifest.ends.filter((end) => page >= end).length;
  return [...(all[0]?.keys() ?? [])]
    .filter((page) => all.every((hits) => hits.has(page)))
    .map((page) => ({ page, tier: tierOf(page), inTitle: sum(page, 'inTitle'), score: sum(page, 'score') }))
    .toSorted((a, b) => a.tier - b.tier || b.inTitle - a.inTitle || b.score - a.score || a.page - b.page)
    .map(({ page }) => ({ page, parts: [...new Set(all.map((hits) => hits.get(page)?.part ?? 0))] }));
}
