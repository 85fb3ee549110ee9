// The history of the copy.

import { $, make, number, sentence, showAlert } from './elements.js';
import { api, perform } from './server.js';

/**
 * @typedef {{number: number, parent?: number, text: string, isCurrent: boolean}} Version
 * @typedef {{url: string, change: string, lines?: string[]}} Change
 */

const MOST_LINES = 6;

/** @type {(change: Change) => HTMLElement} */
function makeChange({ url, change, lines = [] }) {
  const shown = lines
    .slice(0, MOST_LINES)
    .map((line) => make('small', { className: line[0] === '+' ? 'good' : '' }, line));
  return make('li', {}, `${sentence(`${change} `)}${url}`, ...shown);
}

/**
 * @param {HTMLElement} list
 * @param {Version} version
 */
async function showChanges(list, version) {
  /** @type {{files: Change[] | null, more: number}} */
  const { files, more } = await api('changes', { version: version.number });
  list.replaceChildren(...(files ?? []).map(makeChange));
  if (more) list.append(make('li', { className: 'soft' }, `And ${number(more)} more.`));
  if (!files?.length) list.append(make('li', { className: 'soft' }, 'No address differs.'));
}

/** @type {(version: Version) => HTMLElement} */
function makeVersion(version) {
  const title = `${version.number}. ${sentence(version.text)}`;
  const list = make('ul', {});
  const about = version.parent
    ? make('details', { ontoggle: () => showChanges(list, version).catch(showAlert) }, make('summary', {}, title), list)
    : make('div', {}, title);
  const onclick = () => perform('restore', { version: version.number });
  const ariaLabel = `Bring back version ${version.number}`;
  const action = version.isCurrent
    ? make('span', { className: 'soft' }, 'In the folder now')
    : make('button', { type: 'button', className: 'small', onclick, ariaLabel }, 'Bring back');
  return make('li', {}, about, action);
}

export async function showVersions() {
  /** @type {Version[]} */
  const versions = await api('versions').catch(() => []); // the copy may have been closed meanwhile
  $('versions').querySelector('summary').textContent =
    `History: ${versions.length} version${versions.length === 1 ? '' : 's'}`;
  $('version-list').replaceChildren(...versions.map(makeVersion));
}
