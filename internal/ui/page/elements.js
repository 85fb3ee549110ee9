// Builds and fills elements. Whatever comes from a site is only ever set as text.

/** @type {(id: string) => any} */
export const $ = (id) => document.getElementById(id);

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(text: string) => string} Gives a message its capital, unless it begins with a path or an address. */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase());

/**
 * @param {any} problem an error, a text, or nothing to clear the last one
 * @param {() => unknown} [overrule] what to do if the person insists
 */
export function showAlert(problem, overrule) {
  $('alert').hidden = !problem;
  $('alert-text').textContent = sentence(problem?.message ?? problem);
  Object.assign($('confirm'), { hidden: !problem?.cause || !overrule, textContent: problem?.cause, onclick: overrule });
}

$('dismiss').addEventListener('click', () => showAlert(''));

/**
 * @param {HTMLFormElement} form
 * @param {(values: Record<string, any>, event: SubmitEvent) => unknown} handle
 */
export function onSubmit(form, handle) {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(form)), event);
  });
}

/** @type {(n: number) => string} */
export const number = (n) => n.toLocaleString('en');

/**
 * @param {number} bytes
 * @returns {string}
 */
export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power && value < 10 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/**
 * @param {HTMLElement} list
 * @param {Record<string, string>} figures
 */
export function showFigures(list, figures) {
  list.replaceChildren(
    ...Object.entries(figures).map(([label, value]) => make('div', {}, make('dt', {}, label), make('dd', {}, value))),
  );
}
