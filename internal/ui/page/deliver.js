// The forms for exporting and sending.

import { $, onSubmit, sentence, showAlert } from './elements.js';
import { api, refresh } from './server.js';
/** @import { State } from './server.js' */

/** @type {Record<string, string>} */
const SUFFIXES = {
  single: '.html',
  zim: '.zim',
  markdown: '-markdown',
  zip: '.zip',
  warc: '.warc.gz',
  wacz: '.wacz',
  html: '-pages',
  pdf: '-pdf',
  text: '-text',
};

/** @param {string} folder of the copy */
export function resetDelivery(folder) {
  $('export').format.onchange = () => {
    $('export').output.value = folder + SUFFIXES[$('export').format.value];
  };
  $('export').format.onchange();
}

const ROUTES = /** @type {const} */ (['export', 'send']);
/** @type {Record<string, string>} The outcome that each form shows. */
const shown = {};

/** @param {State} state which has the outcomes, so that a reload or another tab shows them too */
export function showDeliveries(state) {
  for (const route of ROUTES) {
    if (shown[route] === JSON.stringify(state[route])) continue;
    shown[route] = JSON.stringify(state[route]);
    const { text, partial, working, failed, confirm } = state[route];
    const tone = working ? 'soft' : partial || confirm ? 'warn' : failed ? 'bad' : 'good';
    Object.assign($(route).querySelector('output'), { value: sentence(text), className: tone });
    Object.assign($(route).confirmed, { hidden: !confirm, textContent: confirm });
    $(route).querySelector('button').ariaDisabled = String(working); // which keeps the focus, as disabled would not
  }
}

for (const route of ROUTES) {
  const [button, { confirmed }] = [$(route).querySelector('button'), $(route)];
  onSubmit($(route), async (values, event) => {
    if (button.ariaDisabled === 'true') return;
    button.ariaDisabled = 'true';
    button.focus();
    await api(route, { ...values, confirmed: event.submitter === confirmed }).catch(showAlert);
    shown[route] = '';
    await refresh();
  });
  // It was for another place.
  $(route).addEventListener('input', () => void (confirmed.hidden = true));
}
$('send').addEventListener('input', () => {
  const { target, smtp, keyid } = $('send').elements;
  smtp.parentElement.hidden = !/^\s*mailto:/i.test(target.value);
  keyid.parentElement.hidden = !/^\s*s3:/i.test(target.value);
});
