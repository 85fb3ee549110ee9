// The start screen.

import { $, make, onSubmit, showAlert } from './elements.js';
import { api, perform } from './server.js';

/** @returns {object} */
function formValues() {
  return { ...Object.fromEntries(new FormData($('form'))), ask: $('form').ask.checked };
}

let describing = 0;

async function showCommand() {
  const turn = ++describing;
  const { command, folder, updates } = await api('command', formValues());
  if (turn !== describing) return;
  $('updates').hidden = !updates;
  $('same').hidden = !command;
  $('command').textContent = command;
  $('form').folder.placeholder = folder || 'Named after the site';
}

export async function enterStart() {
  /** @type {{folder: string, url: string, when: string, unfinished?: boolean}[]} */
  const copies = await api('history');
  $('earlier').replaceChildren(
    ...copies.map(({ folder, url, when, unfinished }) =>
      make(
        'li',
        {},
        make(
          'button',
          { type: 'button', onclick: () => perform('open', { folder }) },
          url,
          unfinished ? make('span', { className: 'warn' }, ' · unfinished') : '',
          make('small', {}, `${folder} · ${new Date(when).toLocaleDateString()}`),
        ),
      ),
    ),
  );
  if (!copies.length)
    $('earlier').append(make('li', { className: 'soft' }, 'None yet. The copies that you make will be listed here.'));
  $('form').url.focus();
  await showCommand();
}

$('form').addEventListener('input', () => showCommand().catch(showAlert));
onSubmit($('form'), (_, event) =>
  perform('start', { ...formValues(), way: event.submitter?.getAttribute('value') ?? '' }),
);
onSubmit($('reopen'), (values) => perform('open', values));
