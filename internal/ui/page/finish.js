// The screen of a run that has ended.

/** @type {Record<string, string>} */
const SUFFIXES = { zip: '.zip', warc: '.warc.gz', wacz: '.wacz', html: '-pages', pdf: '-pdf', text: '-text' };

/**
 * @param {Section} section
 * @returns {HTMLElement}
 */
function makeSection({ title, advice, serious, count, items = [] }) {
  const rows = items.map(({ url, reason, from }) => make('li', {}, url, make('small', {}, `${reason ? ` ${reason}` : ''}${from ? ` (from ${from})` : ''}`)));
  if (count > items.length) rows.push(make('li', { className: 'soft' }, `And ${number(count - items.length)} more, under Addresses.`));
  return make('details', { className: 'card', open: Boolean(serious) }, make('summary', { className: serious ? 'bad' : '' }, `${title} (${number(count)})`),
    make('p', { className: 'soft' }, inPlainWords(advice ?? '')), make('ul', {}, ...rows));
}

/**
 * The report speaks to someone at a terminal. Here, buttons do those things.
 * @param {string} text
 * @returns {string}
 */
function inPlainWords(text) {
  return text.replace('The same command goes on', 'Resume goes on').replace('The same command tries', '“Try again” tries')
    .replace('Open them through `sitekeep serve`.', '“Open the copy” serves them.').replace('`sitekeep serve`', 'a web server').replace('Interrupted.', 'Stopped.');
}

/** @param {State} state */
function enterFinish({ report, headline, sections, copy, error, folder }) {
  const isStopped = Boolean(report?.stopped) || (!report && !error);
  $('verdict').textContent = error ? 'The site could not be copied.' : inPlainWords(headline ?? 'This copy was never finished.');
  $('verdict').className = report?.verdict === 'complete' ? 'good' : isStopped ? 'warn' : 'bad';
  $('open').hidden = !report?.entry;
  $('open').href = copy ?? '';
  $('open').classList.toggle('primary', !isStopped);
  $('again').classList.toggle('primary', isStopped || !report);
  $('again').textContent = isStopped ? 'Resume' : report?.verdict === 'complete' ? 'Update' : 'Try again';
  $('totals').hidden = $('deliver').hidden = !report;
  if (report) showFigures($('totals'), { Pages: number(report.pages), Files: number(report.files), Size: size(report.bytes), 'Pages tried offline': number(report.verification?.opened ?? 0) });
  $('sections').replaceChildren(...(sections ?? []).map(makeSection), ...(report?.notices ?? []).map((notice) => make('p', { className: 'card soft' }, notice)));
  if (error) $('sections').append(make('p', { className: 'alert' }, error), make('p', { className: 'soft' }, 'Check the address and your connection. “New copy” leads back to the form.'));
  $('export').format.onchange = () => { $('export').output.value = folder + SUFFIXES[$('export').format.value]; };
  $('export').format.onchange();
  for (const output of document.querySelectorAll('output')) output.value = '';
  $('verdict').focus();
}

for (const route of ['export', 'send']) {
  onSubmit($(route), async (values) => {
    const [button, output] = [$(route).querySelector('button'), $(route).querySelector('output')];
    button.disabled = true;
    Object.assign(output, { value: 'Working…', className: 'soft' });
    await api(route, values).then((value) => Object.assign(output, { value, className: 'good' }), (error) => Object.assign(output, { value: error.message, className: 'bad' }));
    button.disabled = false;
    button.focus();
  });
}
$('send').addEventListener('input', () => { $('send').smtp.parentElement.hidden = !$('send').elements.target.value.startsWith('mailto:'); });
$('again').addEventListener('click', () => perform('again'));
