// The screen of a run that has ended.

const PASSED = ['complete', 'sampled'];

/**
 * @param {Step} step
 * @param {string} className
 * @param {string} [at] where recording is to begin
 * @returns {HTMLElement}
 */
function makeStep({ label, request }, className, at) {
  return make('button', { type: 'button', className, onclick: () => perform('again', { ...request, at }) }, label);
}

/**
 * @param {Item[]} items
 * @param {number} count
 * @returns {HTMLElement}
 */
function makeItems(items, count) {
  const rows = items.filter((item) => item.url || item.reason).map((item) => {
    const { reason, step } = adviceOn(item);
    const about = make('small', {}, `${reason ? ` ${reason}` : ''}${item.from ? ` (from ${item.from})` : ''}`);
    return make('li', {}, item.url ?? '', about, ...step ? [makeStep(step, 'small')] : []);
  });
  if (count > items.length) rows.push(make('li', { className: 'soft' }, `And ${number(count - items.length)} more.`));
  return make('ul', {}, ...rows);
}

/**
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function makeFinding({ kind, subject, count, items = [] }) {
  if (!subject) return makeItems(items, count);
  const step = stepForSubject(kind, subject);
  const summary = make('summary', {}, `${subject} (${number(count)}) `, ...step ? [makeStep(step, 'small')] : []);
  return make('details', {}, summary, makeItems(items, count));
}

/**
 * A kind that this page has no words of its own for gets the report's advice.
 * @param {{kind: string, advice?: string, serious?: boolean}} about
 * @param {string} title
 * @param {HTMLElement[]} content
 * @returns {HTMLElement}
 */
function makeCard({ kind, advice, serious }, title, content) {
  const { text = STANDINGS[kind]?.next ?? advice ?? '', step } = ADVICE[kind] ?? {};
  return make('details', { className: 'card', open: Boolean(serious) },
    make('summary', { className: serious ? 'bad' : '' }, title),
    make('p', { className: 'soft' }, text, ...step ? [makeStep(step, 'small')] : []), ...content);
}

/**
 * Says what a reader cannot do, and offers the next step.
 * @param {State} state
 * @returns {Step[]} those that it offers
 */
function showNext({ report, standing, error, cause, gap }) {
  const isUnfinished = !report && !error;
  const { next = error ? '' : report?.next ?? '', steps = [] } = (error ? CAUSES[cause ?? ''] : STANDINGS[isUnfinished ? 'unfinished' : standing ?? '']) ?? {};
  const facts = error ? [sentence(error)] : report?.cannot ?? [];
  $('next').hidden = !next && !facts.length;
  $('next').replaceChildren(
    ...facts.map((fact) => make('p', { className: error ? 'bad' : '' }, fact)),
    ...next ? [make('p', { className: 'soft' }, next)] : [],
    ...steps.length ? [make('div', { className: 'actions' }, ...steps.map((step, i) => makeStep(step, i ? '' : 'primary', gap)))] : [],
  );
  return steps;
}

/** @param {NonNullable<State['report']>} report */
function showTotals({ pages, files, bytes, verification: v }) {
  showFigures($('totals'), {
    Pages: number(pages), Files: number(files), Size: size(bytes),
    ...v && { 'Links checked': number(v.references) },
    // A page without scripts is checked by its links alone.
    ...v && v.opened + v.notOpened > 0 && { 'Scripted pages tried': `${number(v.opened)} of ${number(v.opened + v.notOpened)}` },
    ...v && v.tried > 0 && { 'Actions tried': number(v.tried) },
  });
}

/** @param {State} state */
function enterFinish(state) {
  const { report, standing, headline, sections, lists, error } = state;
  const isStopped = Boolean(report?.stopped) || (!report && !error);
  $('verdict').textContent = error
    ? `The ${report ? 'copy could not be updated' : 'site could not be copied'}.`
    : STANDINGS[standing ?? '']?.headline ?? headline ?? 'This copy was never finished.';
  $('verdict').className = error ? 'bad' : PASSED.includes(report?.verdict ?? '') ? 'good' : isStopped || standing === 'held' ? 'warn' : 'bad';
  const offered = showNext(state);
  Object.assign($('open'), { hidden: !report?.entry, href: state.copy ?? '' });
  $('open').classList.toggle('primary', !offered.length);
  $('again').textContent = report ? 'Update' : 'Try again';
  $('again').hidden = offered.includes(STEPS.again) || offered.includes(STEPS.resume);
  Object.assign($('sign-in'), { hidden: offered.includes(STEPS.signIn), textContent: state.signedIn ? 'Sign in again' : 'Sign in' });
  $('record').hidden = !report || offered.includes(STEPS.record);
  $('undo').hidden = !state.canUndo;
  $('totals').hidden = $('deliver').hidden = !report;
  if (report) showTotals(report);
  const hasPictures = report?.verification?.problems?.some((problem) => problem.url);
  const pictures = { className: 'card', title: 'Each fault beside the live page', sandbox: '', src: `${state.reportPage}#faults` };
  $('sections').replaceChildren(
    ...hasPictures ? [make('iframe', pictures)] : [],
    ...(sections ?? []).map((section) => makeCard(section, section.sentence, section.findings.map(makeFinding))),
    ...(lists ?? []).map((list) => makeCard(list, `${list.title} (${number(list.count)})`, [makeItems(list.items ?? [], list.count)])),
    ...(report?.notices ?? []).map((notice) => make('p', { className: 'card soft' }, notice)),
  );
  resetDelivery(state.folder);
  $('verdict').focus();
}

$('again').addEventListener('click', () => perform('again'));
$('sign-in').addEventListener('click', () => perform('again', STEPS.signIn.request));
$('record').addEventListener('click', () => perform('again', STEPS.record.request));
$('undo').addEventListener('click', () => perform('undo'));
onSubmit($('flags'), (values) => perform('again', values));
