// Shows what a query finds.

import { fold, innerTermsOf } from '../../terms/terms.js';
import { find, load } from './query.js';
/** @import { Manifest } from './query.js' */

const PAGE_SIZE = 10;
const SNIPPET_LENGTH = 160;

/**
 * @param {string} text
 * @param {string} query
 * @returns {(string | HTMLElement)[]} the part of a text around the query, or else around one of its terms, with those marked
 */
function snippetOf(text, query) {
  const terms = innerTermsOf(query).toSorted((a, b) => b.length - a.length);
  const folded = text.replace(/[^]/g, (letter) => (fold(letter).length === 1 ? fold(letter) : letter)); // of the same length
  const at = [fold(query.trim()), ...terms].map((term) => folded.indexOf(term)).find((index) => index >= 0) ?? 0;
  const lead = Math.max(0, at - SNIPPET_LENGTH / 4);
  const start = lead && lead + folded.slice(lead, at).indexOf(' ') + 1;
  const end = start + SNIPPET_LENGTH;
  let offset = start;
  const parts = folded.slice(start, end).split(new RegExp(`(${terms.join('|')})`, 'u')).map((part, i) => {
    const textContent = text.slice(offset, offset += part.length);
    return i % 2 ? Object.assign(document.createElement('mark'), { textContent }) : textContent;
  });
  return [start ? '… ' : '', ...parts, end < text.length ? ' …' : ''];
}

/**
 * @param {number} page
 * @param {string} query
 * @param {Manifest} manifest
 * @returns {Promise<HTMLElement>}
 */
async function itemOf(page, query, { batch }) {
  const [link, title, text] = (await load(`p${Math.floor(page / batch)}`))[page % batch];
  const [item, snippet] = [document.createElement('li'), document.createElement('p')];
  snippet.append(...snippetOf(text, query));
  item.append(Object.assign(document.createElement('a'), { href: `../${link}`, textContent: title }), snippet);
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
  status.textContent = `Search results for “${query}”: ${count} of the ${manifest.pages.toLocaleString('en')} pages in this saved copy.`;
}

{
  const query = new URLSearchParams(location.search).get('q') ?? '';
  const status = /** @type {HTMLElement} */ (document.getElementById('sitekeep-status'));
  /** @type {HTMLInputElement} */ (document.querySelector('#sitekeep input')).value = query;
  if (query.trim()) showResults(query, status).catch((error) => { status.textContent = `The search failed: ${error.message}.`; });
}
