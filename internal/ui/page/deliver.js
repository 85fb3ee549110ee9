// The forms for exporting and sending.

import { $, onSubmit, sentence } from './elements.js';
import { api } from './server.js';

/** @type {Record<string, string>} */
const SUFFIXES = { zip: '.zip', warc: '.warc.gz', wacz: '.wacz', html: '-pages', pdf: '-pdf', text: '-text' };

/** @param {string} folder of the copy */
export function resetDelivery(folder) {
  $('export').format.onchange = () => {
    $('export').output.value = folder + SUFFIXES[$('export').format.value];
  };
  $('export').format.onchange();
  for (const form of [$('export'), $('send')]) {
    form.querySelector('output').value = '';
    form.confirmed.hidden = true;
  }
}

for (const route of ['export', 'send']) {
  const [button, output, { confirmed }] = [
    $(route).querySelector('button'),
    $(route).querySelector('output'),
    $(route),
  ];
  onSubmit($(route), async (values, event) => {
    button.disabled = confirmed.hidden = true;
    Object.assign(output, { value: 'Working…', className: 'soft' });
    try {
      const { text, partial } = await api(route, { ...values, confirmed: event.submitter === confirmed });
      Object.assign(output, { value: text, className: partial ? 'warn' : 'good' });
    } catch (/** @type {any} */ error) {
      Object.assign(output, { value: sentence(error.message), className: error.cause ? 'warn' : 'bad' });
      Object.assign(confirmed, { hidden: !error.cause, textContent: error.cause });
    }
    button.disabled = false;
    button.focus();
  });
  $(route).addEventListener('input', () => {
    confirmed.hidden = true;
  }); // it was for another place
}
$('send').addEventListener('input', () => {
  const { target, smtp, keyid } = $('send').elements;
  smtp.parentElement.hidden = !/^\s*mailto:/i.test(target.value);
  keyid.parentElement.hidden = !/^\s*s3:/i.test(target.value);
});
