// The page's files are joined into one script. Whatever comes from a site is only ever set as text.
'use strict';

/**
 * @typedef {{url?: string, reason?: string, from?: string, allow?: string}} Item
 * @typedef {{kind: string, subject?: string, count: number, items?: Item[]}} Finding
 * @typedef {{kind: string, sentence: string, advice?: string, serious?: boolean, findings: Finding[]}} Section
 * @typedef {{kind: string, title: string, advice?: string, count: number, items?: Item[]}} List
 *
 * @typedef {object} State what the server says about the open copy
 * @property {string} folder empty if none is open
 * @property {string[] | null} urls
 * @property {boolean} running
 * @property {boolean} stopping
 * @property {{phase: string, pages: number, files: number, failed: number, bytes: number, queued: number}} [event]
 * @property {number} [seconds]
 * @property {string[] | null} [current] the pages being fetched
 * @property {string} [latest] the page saved last
 * @property {{url: string, label?: string, from: string} | null} [question]
 * @property {string} [preview] an address, to which a page's is added for its picture
 * @property {boolean} [canPreview]
 * @property {{marks: Mark[] | null, unmarks: Mark[] | null}} pending
 * @property {boolean} canUndo
 * @property {boolean} signedIn
 * @property {string} [error] why the last run could not go on
 * @property {string} [cause] its kind
 * @property {{verdict: string, stopped?: string, entry?: string, pages: number, files: number, bytes: number,
 *   cannot?: string[], next?: string, notices?: string[],
 *   verification?: {references: number, opened: number, notOpened: number, tried: number, problems?: {url?: string}[]}}} [report]
 * @property {string} [gap] the page at which recording may help
 * @property {string} [reportPage] the address at which the report is served
 * @property {string} [standing] the kind of headline
 * @property {string} [headline]
 * @property {Section[]} [sections]
 * @property {List[]} [lists]
 * @property {string} [copy] the address at which the copy is served
 */

const TOKEN = new URLSearchParams(location.search).get('token') ?? '';

/** @type {(id: string) => any} */
const $ = (id) => document.getElementById(id);

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} route
 * @param {object} [request] sent by POST
 * @returns {Promise<any>}
 */
async function api(route, request) {
  const response = await fetch(`/api/${route}`, {
    method: request ? 'POST' : 'GET',
    headers: { 'X-Token': TOKEN },
    body: request && JSON.stringify(request),
  });
  if (response.status === 403) throw new Error(await response.text());
  const result = await response.json();
  if (!response.ok) throw new Error(result.error, { cause: result.confirm }); // the label of a button that overrules it
  return result;
}

/** @type {(text: string) => string} Gives a message its capital, unless it begins with a path or an address. */
const sentence = (text) => text.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());

/**
 * @param {any} problem an error, a text, or nothing to clear the last one
 * @param {() => unknown} [overrule] what to do if the person insists
 */
function showAlert(problem, overrule) {
  $('alert').hidden = !problem;
  $('alert-text').textContent = sentence(problem?.message ?? problem);
  Object.assign($('confirm'), { hidden: !problem?.cause || !overrule, textContent: problem?.cause, onclick: overrule });
}

$('dismiss').addEventListener('click', () => showAlert(''));

/**
 * Asks the server to do something, and shows what came of it.
 * @param {string} route
 * @param {object} [request]
 * @returns {Promise<boolean>} whether it agreed
 */
async function perform(route, request = {}) {
  try {
    await api(route, request);
    showAlert('');
    await refresh();
    return true;
  } catch (error) {
    showAlert(error, () => perform(route, { ...request, confirmed: true }));
    return false;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {(values: Record<string, any>, event: SubmitEvent) => unknown} handle
 */
function onSubmit(form, handle) {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)), event);
  });
}

/** @type {(n: number) => string} */
const number = (n) => n.toLocaleString('en');

/**
 * @param {number} bytes
 * @returns {string}
 */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power && value < 10 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/**
 * @param {HTMLElement} list
 * @param {Record<string, string>} figures
 */
function showFigures(list, figures) {
  list.replaceChildren(...Object.entries(figures).map(([label, value]) => make('div', {}, make('dt', {}, label), make('dd', {}, value))));
}
