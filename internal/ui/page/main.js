// Chooses the screen from the server's state, so that a reload changes nothing.

import { $, showAlert } from './elements.js';
import { onState, perform, refresh } from './server.js';
import { enterStart } from './start.js';
import { enterWatch, showWatch } from './watch.js';
import { adoptPending, enterReview } from './review.js';
import { enterFinish } from './finish.js';
import { showDeliveries } from './deliver.js';
/** @import { State } from './server.js' */

const POLL_INTERVAL = 400;

let shown = '';
let wasRunning = false;
let unreachable = false;

/** @param {State} state */
async function showState(state) {
  const overview = state.running ? 'watch' : 'finish';
  const view = !state.folder ? 'start' : location.hash === '#review' ? 'review' : overview;
  $('tabs').hidden = !state.folder;
  $('new').hidden = !state.folder || state.running;
  $('apply').disabled = state.running;
  adoptPending(state);
  $('tab-overview').ariaCurrent = view === overview ? 'page' : null;
  $('tab-review').ariaCurrent = view === 'review' ? 'page' : null;
  $('waiting').hidden = !state.question || view === overview;
  if (state.running !== wasRunning) showAlert(''); // such as that a copy is being made
  wasRunning = state.running;
  const identity = JSON.stringify([view, state.folder, state.running, state.report, state.error, state.signedIn]);
  if (identity !== shown) {
    shown = identity;
    for (const section of document.querySelectorAll('section')) section.hidden = section.id !== view;
    for (const where of document.querySelectorAll('.where'))
      where.textContent = `${state.urls?.[0] ?? ''} → ${state.folder}`;
    await { start: enterStart, watch: enterWatch, review: enterReview, finish: enterFinish }[view]?.(state);
  }
  if (view === 'watch') showWatch(state);
  showDeliveries(state);
}

async function poll() {
  try {
    await refresh();
    if (unreachable) showAlert('');
    unreachable = false;
  } catch (error) {
    unreachable = true;
    showAlert(
      error instanceof TypeError
        ? 'Cannot reach sitekeep. Start it again with “sitekeep ui”; an unfinished copy can be resumed.'
        : error,
    );
  }
  setTimeout(poll, POLL_INTERVAL);
}

$('new').addEventListener('click', async () => {
  history.replaceState(null, '', location.search);
  $('form').folder.value = '';
  $('tree').replaceChildren();
  await perform('close');
});
// The second click of a double click would act twice, or land on a button of the next screen.
addEventListener(
  'click',
  (event) => {
    if (event.detail < 2 || !(/** @type {Element} */ (event.target).closest('button'))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
addEventListener('hashchange', () => refresh().catch(showAlert));
onState(showState);
void poll();
