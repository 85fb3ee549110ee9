// The screen of a run under way, with the link-by-link question.

import { $, make, number, onSubmit, showFigures, size } from './elements.js';
import { perform } from './server.js';
/** @import { State } from './server.js' */

/** @type {Record<string, string>} */
const PHASES = {
  'signing-in': 'Sign in',
  recording: 'Recording…',
  listing: 'Reading the archive’s index…',
  capturing: 'Copying…',
  writing: 'Writing the copy…',
  verifying: 'Checking that it works…',
};
/** @type {Record<string, string>} What to do while a browser is open, by the phase. */
const INSTRUCTIONS = {
  'signing-in': 'Sign in in the browser that has opened. Then close its window, or press Done, and the site is copied.',
  recording:
    'Browse in the window that has opened, and do all that the copy should be able to do. ' +
    'Its badge pauses recording. ' +
    'Passwords are not stored. Then close the window, or press Done.',
};
/**
 * A new question takes no answer for this long, in milliseconds, so that a double click or a held key answers only one.
 */
const TIME_TO_READ = 500;
/** Drawing a page costs about as much as copying one, so the latest is drawn only this often, in milliseconds. */
const PICTURE_INTERVAL = 3000;

const picture = { address: '', isQuestion: false, loading: false, at: 0 };

/**
 * @param {State} state
 * @param {string} address
 * @param {boolean} isQuestion
 */
function showPicture(state, address, isQuestion) {
  const isUrgent = isQuestion || picture.isQuestion;
  if (address === picture.address || (!isUrgent && (picture.loading || Date.now() - picture.at < PICTURE_INTERVAL)))
    return;
  Object.assign(picture, { address, isQuestion, loading: true });
  const image = new Image();
  /** @param {Node | string} content */
  const place = (content) => {
    if (picture.address !== address) return;
    $('picture-title').textContent = isQuestion ? 'Preview' : 'Latest page';
    $('picture').replaceChildren(content);
    $('picture-url').textContent = address;
  };
  if (isUrgent) place('Loading…');
  for (const ending of ['load', 'error']) {
    image.addEventListener(ending, () => {
      Object.assign(picture, { loading: false, at: Date.now() });
      place(ending === 'load' ? image : 'There is no picture of this one.');
    });
  }
  Object.assign(image, { alt: `A picture of ${address}`, src: state.preview + encodeURIComponent(address) });
}

export function enterWatch() {
  Object.assign(picture, { address: '', isQuestion: false, loading: false, at: 0 });
  $('picture-title').textContent = 'Latest page';
  $('picture').replaceChildren('Waiting for the first page.');
  $('picture-url').textContent = '';
}

/**
 * @param {State} state
 * @returns {Record<string, string>} a figure, once there is a pace to go by. Pages yet to come may add to the queue
 */
function timeLeft({ event, seconds = 0, question }) {
  if (event?.phase !== 'capturing' || !event.files || question) return {};
  const minutes = (event.queued * seconds) / event.files / 60;
  return { 'Time left': minutes < 1 ? 'Under a minute, so far' : `${number(Math.round(minutes))} min or more` };
}

let askedAt = 0;

/** @param {State} state */
export function showWatch(state) {
  const { phase = '', pages = 0, files = 0, failed = 0, bytes = 0, queued = 0 } = state.event ?? {};
  const { question } = state;
  $('phase').textContent = state.stopping ? 'Stopping…' : question ? 'Waiting for you' : (PHASES[phase] ?? 'Starting…');
  $('stop').disabled = state.stopping;
  $('browsing-text').textContent = INSTRUCTIONS[phase] ?? '';
  $('browsing').hidden = !INSTRUCTIONS[phase];
  $('crawling').hidden = Boolean(INSTRUCTIONS[phase]);
  $('counts').hidden = phase === 'signing-in';
  const saved = { Pages: number(pages), Files: number(files), Downloaded: size(bytes) };
  showFigures(
    $('counts'),
    phase === 'recording'
      ? saved
      : {
          ...saved,
          [phase === 'verifying' ? 'To open' : 'Queued']: number(queued),
          'Pages a second': (pages / Math.max(state.seconds ?? 1, 1)).toFixed(1),
          Failed: number(failed),
          ...timeLeft(state),
        },
  );
  const current = state.current?.slice(0, 12) ?? [];
  $('current').replaceChildren(
    ...(current.length
      ? current.map((address) => make('li', {}, address))
      : [make('li', { className: 'soft' }, 'No page is being fetched.')]),
  );
  const wasAsking = !$('question').hidden;
  $('question').hidden = !question;
  $('now').hidden = Boolean(question);
  if (question && (!wasAsking || $('question-url').textContent !== question.url)) {
    $('question-url').textContent = question.url;
    $('question-from').textContent = `${question.label ? `“${question.label}”, on` : 'On'} ${question.from}`;
    const { pathname, host } = new URL(state.questionFolder ?? question.url);
    $('same-folder').textContent = `The same for all in ${pathname}`;
    $('same-folder').parentElement.hidden = pathname === '/';
    $('same-host').textContent = `The same for all on ${host}`;
    $('question').reset();
    askedAt = performance.now();
    if (!wasAsking) $('answer-copy').focus();
  }
  if (state.canPreview && (question || state.latest))
    showPicture(state, question?.url ?? state.latest ?? '', Boolean(question));
}

$('stop').addEventListener('click', () => perform('stop'));
$('finish-browsing').addEventListener('click', () => perform('finish'));
onSubmit(
  $('question'),
  ({ same }, event) =>
    performance.now() - askedAt >= TIME_TO_READ &&
    perform('answer', {
      url: $('question-url').textContent,
      same,
      copy: event.submitter !== $('answer-remote'),
    }),
);
