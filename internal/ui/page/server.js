// Talks to the server.

import { showAlert } from './elements.js';
/** @import { Mark } from './review.js' */

/**
 * @typedef {{url?: string, reason?: string, from?: string, allow?: string,
 *   held?: {harm: string, said?: string, says?: string}}} Item
 * @typedef {{text: string, partial: boolean, working: boolean, failed: boolean, confirm: string}} Outcome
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
 * @property {string} [questionFolder] the folder that an answer may cover
 * @property {string} undoes what Undo would take back, if anything
 * @property {string} [did] the kind of the last run
 * @property {Outcome} export
 * @property {Outcome} send
 * @property {boolean} isArchive
 * @property {boolean} canSignOut
 * @property {boolean} signedIn
 * @property {string} [error] why the last run could not go on
 * @property {string} [cause] its kind
 * @property {{verdict: string, stopped?: string, entry?: string, pages: number, files: number, bytes: number,
 *   next?: string, notices?: string[], updated?: boolean, new: {count: number}, changed: {count: number},
 *   gone: {count: number},
 *   verification?: {references: number, opened: number, notOpened: number, tried: number,
 *   problems?: {url?: string}[]}}} [report]
 * @property {string} [gap] the page at which recording may help
 * @property {string} [reportPage] the address at which the report is served
 * @property {string} [standing] the kind of headline
 * @property {string} [headline]
 * @property {Section[]} [sections]
 * @property {List[]} [lists]
 * @property {string} [copy] the address at which the copy is served
 */

const TOKEN = new URLSearchParams(location.search).get('token') ?? '';

/**
 * @param {string} route
 * @param {object} [request] sent by POST
 * @returns {Promise<any>}
 */
export async function api(route, request) {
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

/** @type {(state: State) => unknown} */
let show = () => {};
let lastAsked = 0;

/** @param {typeof show} listener which is given each state that the server sends */
export function onState(listener) {
  show = listener;
}

/** Drops the states that have been asked for and have not come yet, since they are out of date. */
export function forgetAsked() {
  lastAsked++;
}

export async function refresh() {
  const turn = ++lastAsked;
  const state = await api('state');
  if (turn === lastAsked) await show(state);
}

/**
 * Asks the server to do something, and shows what came of it.
 * @param {string} route
 * @param {object} [request]
 * @returns {Promise<boolean>} whether it agreed
 */
export async function perform(route, request = {}) {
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
