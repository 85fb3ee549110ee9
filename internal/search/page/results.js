// Shows what a query finds.

import { fold, innerTermsOf } from '../../terms/terms.js';
import { find, load, locate } from './query.js';
/** @import { Manifest, Result } from './query.js' */

const PAGE_SIZE = 10;
const SNIPPET_LENGTH = 160;
/** A result shows at most this many passages, which bounds what it loads. */
const MAX_PASSAGES = 3;

/** @type {(text: string) => string} Folds a text without changing its length. */
const foldInPlace = (text) => text.replace(/[^]/g, (letter) => (fold(letter).length === 1 ? fold(letter) : letter));

/**
 * @param {string} folded
 * @param {string} term
 * @returns {number} where a word begins with the term, or else where any has it, or -1
 */
function placeOf(folded, term) {
  const atWord = folded.search(new RegExp(`(?<![\\p{L}\\p{N}])${term}`, 'u'));
  return atWord >= 0 ? atWord : folded.indexOf(term);
}

/**
 * @param {string} text
 * @param {string} query
 * @returns {(string | HTMLElement)[]} a passage around the query, or else one around each of its terms
 */
function snippetOf(text, query) {
  const terms = innerTermsOf(query).toSorted((a, b) => b.length - a.length);
  const folded = foldInPlace(text);
  const whole = terms.length > 1 ? folded.indexOf(fold(query.trim())) : -1;
  const found = whole >= 0 ? [whole] : terms.map((term) => placeOf(folded, term)).filter((at) => at >= 0);
  /** @type {number[]} */
  const places = [];
  for (const at of found.toSorted((a, b) => a - b)) {
    if (places.every((shown) => at > shown + SNIPPET_LENGTH / 2)) places.push(at);
  }
  return (places.length ? places : [0]).slice(0, MAX_PASSAGES).flatMap((at) => passageAt(at, text, folded, terms));
}

/**
 * @param {number} at
 * @param {string} text
 * @param {string} folded
 * @param {string[]} terms
 * @returns {(string | HTMLElement)[]} the text around a place, with the terms marked
 */
function passageAt(at, text, folded, terms) {
  const lead = Math.max(0, at - SNIPPET_LENGTH / 4);
  const start = lead && lead + folded.slice(lead, at).indexOf(' ') + 1;
  const end = start + SNIPPET_LENGTH;
  let offset = start;
  const parts = folded
    .slice(start, end)
    .split(new RegExp(`(${terms.join('|')})`, 'u'))
    .map((part, i) => {
      const textContent = text.slice(offset, (offset += part.length));
      return i % 2 ? Object.assign(document.createElement('mark'), { textContent }) : textContent;
    });
  return [start ? '… ' : '', ...parts, end < text.length ? ' … ' : ''];
}

/**
 * @param {Result} result
 * @param {string} query
 * @param {Manifest} manifest
 * @returns {Promise<HTMLElement>}
 */
async function itemOf({ page, parts }, query, { batch }) {
  const { link, title, parts: places } = (await load(`p${Math.floor(page / batch)}`))[page % batch];
  const wanted = parts
    .slice(0, MAX_PASSAGES)
    .toSorted((a, b) => a - b)
    .map((part) => places[part])
    .filter(Boolean);
  const texts = await Promise.all(wanted.map(async ([file, place]) => (await load(`x${file}`))[place]));
  const text = texts.join(' … ');
  const [item, snippet] = [document.createElement('li'), document.createElement('p')];
  snippet.append(...snippetOf(text, query));
  item.append(
    Object.assign(document.createElement('a'), { href: locate(`../${link}`, true), textContent: title }),
    snippet,
  );
  return item;
}

/**
 * @param {string} query
 * @param {HTMLElement} status
 */
async function showResults(query, status) {
  /** @type {Manifest} */
  const manifest = await load('index');
  const pages = await find(innerTermsOf(query), manifest);
  const count = pages.length.toLocaleString('en');
  const more = /** @type {HTMLElement} */ (document.getElementById('sitekeep-more'));
  const showMore = async () => {
    const items = await Promise.all(pages.splice(0, PAGE_SIZE).map((page) => itemOf(page, query, manifest)));
    document.querySelector('#sitekeep ol')?.append(...items);
    more.hidden = pages.length === 0;
  };
  more.addEventListener('click', showMore);
  await showMore();
  const total = manifest.pages.toLocaleString('en');
  status.textContent = `Search results for “${query}”: ${count} of the ${total} pages in this saved copy.`;
}

{
  const query = new URLSearchParams(location.search).get('q') ?? '';
  const status = /** @type {HTMLElement} */ (document.getElementById('sitekeep-status'));
  /** @type {HTMLInputElement} */ (document.querySelector('#sitekeep input')).value = query;
  if (query.trim())
    showResults(query, status).catch((error) => {
      status.textContent = `The search failed: ${error.message}.`;
    });
}
