// The screen of a run that has ended.

import { $, make, number, onSubmit, sentence, showFigures, size } from './elements.js';
import { perform } from './server.js';
import { ADVICE, adviceOn, CAUSES, DEEDS, STANDINGS, stepForSubject, STEPS } from './advice.js';
import { resetDelivery } from './deliver.js';
import { showVersions } from './versions.js';
/** @import { Item, Finding, State } from './server.js' */
/** @import { Step } from './advice.js' */

const PASSED = ['complete', 'sampled'];
/** The kinds of finding that are no failure, since the person stopped the run or set its limit. */
const STOPS = new Set(['interrupted', 'stopped']);

/**
 * @param {Step} step
 * @param {string} className
 * @param {string} [at] where recording is to begin
 * @returns {HTMLElement}
 */
function makeStep({ label, request, route = 'again' }, className, at) {
  return make('button', { type: 'button', className, onclick: () => perform(route, { ...request, at }) }, label);
}

/**
 * @param {string} address
 * @param {NonNullable<Item['held']>} held
 * @returns {HTMLElement}
 */
function makeHeld(address, { harm, said = '', says = '' }) {
  const side = (/** @type {string} */ title, /** @type {string} */ text) =>
    make('blockquote', {}, make('small', {}, title), text);
  const sides = make('div', { className: 'split' }, side('It said', said), side(`It now gives ${harm}`, says));
  return make('li', {}, address, sides);
}

/**
 * @param {Item[]} items
 * @param {number} count
 * @returns {HTMLElement[]} a list, or nothing if the items say nothing
 */
function makeItems(items, count) {
  const rows = items
    .filter((item) => item.url || item.reason)
    .map((item) => {
      if (item.held) return makeHeld(item.url ?? '', item.held);
      const { reason, step } = adviceOn(item);
      const about = make('small', {}, `${reason ? ` ${reason}` : ''}${item.from ? ` (from ${item.from})` : ''}`);
      return make('li', {}, item.url ?? '', about, ...(step ? [makeStep(step, 'small')] : []));
    });
  if (!rows.length) return [];
  if (count > rows.length) rows.push(make('li', { className: 'soft' }, `And ${number(count - rows.length)} more.`));
  return [make('ul', {}, ...rows)];
}

/**
 * @param {Finding} finding
 * @returns {HTMLElement[]}
 */
function makeFinding({ kind, subject, count, items = [] }) {
  const list = makeItems(items, count);
  if (!subject) return list;
  const step = stepForSubject(kind, subject);
  const title = [count > 1 ? `${subject} (${number(count)})` : subject, ...(step ? [makeStep(step, 'small')] : [])];
  if (!list.length) return [make('p', { className: 'finding' }, ...title)];
  return [make('details', { className: 'finding', open: count === 1 }, make('summary', {}, ...title), ...list)];
}

/**
 * A kind that this page has no words of its own for gets the report's advice.
 * @param {{kind: string, advice?: string}} about
 * @returns {HTMLElement[]}
 */
function makeAdvice({ kind, advice }) {
  const { text = STANDINGS[kind]?.next ?? advice, step } = ADVICE[kind] ?? {};
  return text ? [make('p', { className: 'soft' }, text, ...(step ? [makeStep(step, 'small')] : []))] : [];
}

/**
 * @param {string} title
 * @param {HTMLElement[]} content
 * @param {boolean} [isSerious]
 * @returns {HTMLElement}
 */
function makeCard(title, content, isSerious = false) {
  const className = isSerious ? 'card serious' : 'card';
  if (!content.length) return make('div', { className }, make('strong', {}, title));
  return make('details', { className, open: isSerious }, make('summary', {}, title), ...content);
}

/**
 * @param {State} state
 * @returns {HTMLElement[]} a card for each kind of finding, and for each of the report's other lists
 */
function makeCards({ sections, lists, standing, error }) {
  const findings = (sections ?? []).map((section) => {
    const isAdvisedAbove = section.kind === standing && !error;
    const content = [...(isAdvisedAbove ? [] : makeAdvice(section)), ...section.findings.flatMap(makeFinding)];
    return makeCard(section.sentence, content, section.serious && !STOPS.has(section.kind));
  });
  const others = (lists ?? []).map((list) =>
    makeCard(`${list.title}: ${number(list.count)}`, [...makeAdvice(list), ...makeItems(list.items ?? [], list.count)]),
  );
  return [...findings, ...others];
}

/**
 * @param {State} state
 * @returns {{next?: string, steps?: Step[]}} what to do about the error, or else about the gravest finding
 */
function nextFor({ report, standing = '', error, cause = '', did, sections, signedIn }) {
  if (error) return CAUSES[cause] ?? {};
  if (!report) return STANDINGS.unfinished;
  const items = (sections ?? []).flatMap(({ findings }) => findings).flatMap((finding) => finding.items ?? []);
  const meetsForm = items.some(
    ({ held }) => held?.harm === 'a sign-in form' || (signedIn && held?.harm === 'a refusal'),
  );
  if (standing === 'held' && meetsForm) return STANDINGS['held-at-sign-in'];
  if (standing === 'sign-in' && did === 'sign-in') return STANDINGS['not-let-in'];
  return STANDINGS[standing] ?? { next: report.next };
}

/**
 * @param {State} state
 * @returns {[string, string]} the headline, and the verdict if that is not it
 */
function headlineOf({ report, standing = '', headline, error, cause, did = '' }) {
  if (cause === 'stopped') return ['Stopped.', ''];
  if (error) return [`The ${report ? 'copy could not be updated' : 'site could not be copied'}.`, ''];
  const verdict = STANDINGS[standing]?.headline ?? headline ?? 'This copy was never finished.';
  if (!report || !PASSED.includes(report.verdict)) return [verdict, ''];
  const isUnchanged =
    did === 'update' && report.updated && !(report.new.count + report.changed.count + report.gone.count);
  const deed = isUnchanged ? 'Nothing has changed on the site.' : DEEDS[did];
  return deed ? [deed, verdict] : [verdict, ''];
}

/**
 * Offers the next step. What the copy lacks is said by the cards.
 * @param {State} state
 * @returns {Step[]} those that it offers
 */
function showNext(state) {
  const { error, gap } = state;
  const { next, steps: all = [] } = nextFor(state);
  const steps = all.filter((step) => !state.isArchive || !step.request.way); // there is no site to browse
  const buttons = steps.map((step, i) => makeStep(step, i ? '' : 'primary', gap));
  $('next').hidden = !next && !error;
  $('next').replaceChildren(
    ...(error ? [make('p', { className: toneOf(state) }, sentence(error))] : []),
    ...(next ? [make('p', {}, next)] : []),
    ...(steps.length ? [make('div', { className: 'actions' }, ...buttons)] : []),
  );
  return steps;
}

/**
 * @param {State} state
 * @returns {string} the class that colours the headline
 */
function toneOf({ report, standing, error, cause }) {
  if (error) return cause === 'stopped' ? 'warn' : 'bad';
  if (!report || report.stopped || standing === 'held') return 'warn';
  return PASSED.includes(report.verdict) ? 'good' : 'bad';
}

/** @param {NonNullable<State['report']>} report */
function showTotals({ pages, files, bytes, verification: v }) {
  showFigures($('totals'), {
    Pages: number(pages),
    Files: number(files),
    Size: size(bytes),
    ...(v && { 'Links checked': number(v.references) }),
    // A page without scripts is checked by its links alone.
    ...(v &&
      v.opened + v.notOpened > 0 && {
        'Scripted pages tried': `${number(v.opened)} of ${number(v.opened + v.notOpened)}`,
      }),
    ...(v && v.tried > 0 && { 'Actions tried': number(v.tried) }),
  });
}

/** @param {State} state */
export function enterFinish(state) {
  const { report } = state;
  [$('verdict').textContent, $('standing').textContent] = headlineOf(state);
  $('verdict').className = toneOf(state);
  const offered = showNext(state);
  Object.assign($('open'), { hidden: !report?.entry, href: state.copy ?? '' });
  $('open').classList.toggle('primary', !offered.length);
  $('again').textContent = report ? 'Update' : 'Try again';
  $('again').hidden = offered.includes(STEPS.resume) || (!report && offered.includes(STEPS.again));
  Object.assign($('sign-in'), {
    hidden: state.isArchive || offered.includes(STEPS.signIn),
    textContent: state.signedIn ? 'Sign in again' : 'Sign in',
  });
  $('record').hidden = !report || state.isArchive || offered.includes(STEPS.record);
  $('sign-out').hidden = !state.canSignOut;
  $('undoing').hidden = !state.undoes;
  $('undoes').textContent = `It takes back ${state.undoes}.`;
  $('versions').hidden = !report;
  if (report) void showVersions();
  $('totals').hidden = $('deliver').hidden = !report;
  if (report) showTotals(report);
  const hasPictures = report?.verification?.problems?.some((problem) => problem.url);
  const pictures = {
    className: 'card',
    title: 'Each fault beside the live page',
    sandbox: '',
    src: `${state.reportPage}#faults`,
  };
  $('sections').replaceChildren(
    ...(hasPictures ? [make('iframe', pictures)] : []),
    ...makeCards(state),
    ...(report?.notices ?? []).map((notice) => make('p', { className: 'card soft' }, notice)),
  );
  resetDelivery(state.folder);
  $('verdict').focus();
}

$('again').addEventListener('click', () => perform('again'));
$('sign-out').addEventListener('click', () => perform('sign-out'));
$('sign-in').addEventListener('click', () => perform('again', STEPS.signIn.request));
$('record').addEventListener('click', () => perform('again', STEPS.record.request));
$('undo').addEventListener('click', () => perform('undo'));
onSubmit($('flags'), (values) => perform('again', values));
