// The tree of addresses. A branch is fetched when it is opened, a page of rows at a time.

import { $, make, number, showAlert, size } from './elements.js';
import { api, forgetAsked, perform } from './server.js';
/** @import { State } from './server.js' */

/**
 * @typedef {{url: string, name: string, status: string, title?: string, type?: string, size?: number, reason?: string,
 *   count?: number, saved?: number, wrong?: number, mark?: boolean, ownMark?: boolean, gone?: number,
 *   rule?: string, role?: string}} Row
 * @typedef {{url: string, branch: boolean, copy: boolean}} Mark
 */

/** @type {Record<string, [string, string]>} The words and the tone for each status. */
const STATUSES = {
  saved: ['Saved', 'good'],
  redirected: ['Redirects', 'good'],
  'left-out': ['Left out', 'soft'],
  pending: ['Not yet', 'warn'],
  gone: ['Gone from the site', 'warn'],
  failed: ['Failed', 'bad'],
  dead: ['Dead link', 'warn'],
  unreachable: ['Unreachable', 'warn'],
};

/** @type {Record<string, string>} Why an address was left out, by its rule, where the form has words for it. */
const RULES = {
  depth: 'it is more links away than the depth allows',
  keyword: 'it does not mention the text that you gave',
  type: 'its file type is not wanted',
  dry: 'other pages of its shape brought nothing new',
};

/** @type {{marks: Mark[], unmarks: Mark[]}} What has not been applied, in the order given. The server holds it too. */
let pending = { marks: [], unmarks: [] };
/** @type {Promise<unknown>} The last of our writes of it, which go one after the other. */
let saving = Promise.resolve();
let unsaved = 0;
/** @type {WeakMap<Element, Row>} */
const rowsOfMarks = new WeakMap();
/** @type {Map<string, number>} How many files the site no longer has, at each address that has been shown. */
const goneAt = new Map();

/** @param {State} state */
export function adoptPending(state) {
  if (unsaved) return;
  pending = { marks: state.pending.marks ?? [], unmarks: state.pending.unmarks ?? [] };
  showMarks();
}

/** @param {typeof pending} changes */
function setPending(changes) {
  pending = changes;
  unsaved++;
  saving = saving
    .then(() => api('marks', changes))
    .catch(showAlert)
    .finally(() => {
      unsaved--;
      forgetAsked();
    });
  showMarks();
}

/** @type {(mark: Mark, row: Row) => boolean} */
const isOn = (mark, row) => mark.url === row.url && Boolean(mark.branch) === Boolean(row.count);

/**
 * @param {Row} row
 * @returns {boolean | undefined} whether it is to be copied, if a mark says
 */
function markOf(row) {
  const covers = (/** @type {Mark} */ mark) => (mark.branch ? row.url.startsWith(mark.url) : isOn(mark, row));
  const isRemoved = pending.unmarks.some((mark) => (row.ownMark ? isOn(mark, row) : covers(mark)));
  return pending.marks.findLast(covers)?.copy ?? (isRemoved ? undefined : row.mark);
}

function showMarks() {
  for (const group of document.querySelectorAll('.marks')) {
    const copy = markOf(/** @type {Row} */ (rowsOfMarks.get(group)));
    group.children[0].ariaPressed = String(copy === true);
    group.children[1].ariaPressed = String(copy === false);
  }
  const count = pending.marks.length + pending.unmarks.length;
  const gone = pending.marks.reduce((sum, mark) => sum + (mark.copy ? 0 : (goneAt.get(mark.url) ?? 0)), 0);
  const text = `${count} ${count === 1 ? 'change' : 'changes'} to apply. ${
    gone
      ? `The site no longer has ${number(gone)} of these, so links will lead to nothing. ` +
        'Removing the mark brings them back.'
      : 'Only the difference is fetched.'
  }`;
  $('pending').hidden = !count;
  if ($('pending-count').textContent !== text)
    Object.assign($('pending-count'), { textContent: text, className: gone ? 'warn' : '' });
}

/**
 * @param {Row} row
 * @returns {HTMLElement}
 */
function markButtons(row) {
  /** @param {boolean} copy */
  const toggle = (copy) => {
    const own = { url: row.url, branch: Boolean(row.count), copy };
    const [marks, unmarks] = [pending.marks, pending.unmarks].map((list) => list.filter((mark) => !isOn(mark, row)));
    const isPressed = markOf(row) === copy;
    if (isPressed && row.ownMark) unmarks.push(own);
    else if (!isPressed && !(row.ownMark && row.mark === copy)) marks.push(own);
    setPending({ marks, unmarks });
  };
  const group = make(
    'div',
    { className: 'marks', role: 'group', ariaLabel: row.url },
    make('button', { type: 'button', onclick: () => toggle(true) }, 'Copy'),
    make('button', { type: 'button', onclick: () => toggle(false) }, 'Keep remote'),
  );
  rowsOfMarks.set(group, row);
  goneAt.set(row.url, row.gone ?? 0);
  return group;
}

/**
 * @param {Row} row
 * @param {number} depth
 * @returns {HTMLElement}
 */
function makeRow(row, depth) {
  const children = make('ul', {});
  const label = make('div', { className: 'name' });
  let [status, tone] = STATUSES[row.status] ?? [];
  if (row.count) {
    const twist = make('button', { type: 'button', className: 'twist', ariaExpanded: 'false' }, row.name);
    twist.addEventListener('click', () => {
      twist.ariaExpanded = String(twist.ariaExpanded !== 'true');
      children.replaceChildren();
      if (twist.ariaExpanded === 'true') void fill(children, { branch: row.url }, depth + 1, 0);
    });
    label.append(twist);
    [status, tone] = [`${number(row.saved ?? 0)} of ${number(row.count)} saved`, row.wrong ? 'warn' : 'soft'];
  } else {
    const why = /saved|gone/.test(row.status) ? '' : (RULES[row.rule ?? ''] ?? row.reason);
    label.append(row.name, make('small', {}, [row.title, why].filter(Boolean).join(' · ')));
  }
  const line = make(
    'div',
    { className: 'row' },
    label,
    make('span', { className: 'type' }, row.type ?? ''),
    make('span', { className: 'size' }, row.size ? size(row.size) : ''),
    make('span', { className: tone }, status ?? row.status),
    row.role?.includes('start') ? make('span', { className: 'soft' }, 'Start page, always copied') : markButtons(row),
  );
  line.style.setProperty('--depth', String(depth));
  return make('li', {}, line, children);
}

/** @type {WeakMap<Element, object>} The latest query for each list, so that a slow answer cannot overtake it. */
const queries = new WeakMap();

/**
 * @param {HTMLElement} list
 * @param {object} query
 * @param {number} depth
 * @param {number} skip
 * @returns {Promise<Row[]>} the rows added
 */
async function fill(list, query, depth, skip) {
  queries.set(list, query);
  /** @type {{rows: Row[], more: number}} */
  const { rows, more } = await api('tree', { ...query, skip }).catch(
    (error) => showAlert(error) ?? { rows: [], more: 0 },
  );
  if (queries.get(list) !== query) return [];
  if (skip) list.lastElementChild?.remove();
  else list.replaceChildren();
  const items = rows.map((row) => makeRow(row, depth));
  list.append(...items);
  if (skip) items[0]?.querySelector('button')?.focus();
  if (more) {
    const onclick = () => fill(list, query, depth, skip + rows.length);
    const button = make('button', { type: 'button', className: 'quiet', onclick }, `Show more (${number(more)} left)`);
    list.append(make('li', { className: 'note' }, button));
  }
  if (!list.children.length) {
    const isFiltered = $('search').value || $('filter').value;
    list.append(make('li', { className: 'note' }, isFiltered ? 'No address matches.' : 'No address has been met yet.'));
  }
  showMarks();
  return rows;
}

export async function enterReview() {
  if (!$('tree').children.length) $('tree').append(make('li', { className: 'note' }, 'Reading the list…'));
  const rows = await fill($('tree'), { search: $('search').value, status: $('filter').value }, 0, 0);
  // The site itself starts open.
  const own = rows.findIndex((row) => row.count && row.saved === Math.max(...rows.map((other) => other.saved ?? 0)));
  $('tree').children[own]?.querySelector('.twist').click();
}

$('search').addEventListener('input', enterReview);
$('filter').addEventListener('change', enterReview);
$('discard').addEventListener('click', () => setPending({ marks: [], unmarks: [] }));
$('apply').addEventListener('click', async () => {
  await saving;
  if (await perform('again', pending)) location.hash = 'overview';
});
