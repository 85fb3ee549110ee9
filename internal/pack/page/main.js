// Shows the file that the address names, in place of the document that holds them all. Each page is a load of its own,
// so history, bookmarks, frames and popups are the browser's.

import { isPage, Pack } from './pack.js';
/** @import { Entry } from './pack.js' */

/** The element that shows a file which is no page, by the start of its type. Any other file is a download. */
const VIEWERS = {
  'image/': 'img',
  'video/': 'video',
  'audio/': 'audio',
  'text/': 'iframe',
  'application/pdf': 'iframe',
};

/** @type {(entry: Entry) => string | undefined} */
const viewerOf = ({ type }) => Object.entries(VIEWERS).find(([prefix]) => type.startsWith(prefix))?.[1];
/** @type {(entry: Entry) => string} */
const nameOf = ({ path }) => path.slice(path.lastIndexOf('/') + 1);

const [{ getAttribute }, { click }] = [Element.prototype, HTMLElement.prototype];
const { createElement } = Document.prototype;
const { setAttribute } = Element.prototype;

/** @type {(pack: Pack, entry: Entry) => HTMLElement} */
function downloadLink(pack, entry) {
  const link = createElement.call(document, 'a');
  setAttribute.call(link, 'href', pack.blobAddress(entry));
  setAttribute.call(link, 'download', nameOf(entry));
  link.append(`Save ${nameOf(entry)}`);
  return link;
}

/** @type {(pack: Pack, entry: Entry) => void} */
function showFile(pack, entry) {
  const [link, tag] = [downloadLink(pack, entry), viewerOf(entry)];
  document.title = nameOf(entry);
  document.body.replaceChildren(link);
  if (!tag) return link.click();
  const viewer = Object.assign(document.createElement(tag), { src: pack.blobAddress(entry), controls: true });
  return document.body.append(viewer);
}

/** @type {(pack: Pack, event: MouseEvent) => void} A link to download would otherwise save the whole site. */
function onClick(pack, event) {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const entry = link && pack.entryAt(getAttribute.call(link, 'href') ?? '');
  if (!entry || event.defaultPrevented || !link.hasAttribute('download')) return;
  event.preventDefault();
  click.call(downloadLink(pack, entry));
}

/**
 * @type {(pack: Pack, event: FormDataEvent) => void} A form's fields replace the query, and with it the file's name.
 */
function onFormData(pack, { target, formData }) {
  const entry = pack.entryAt(getAttribute.call(target, 'action') ?? '');
  if (!entry || '__sk' in window) return; // the runtime sends forms itself
  const fields = [...formData];
  for (const [name] of fields) formData.delete(name);
  for (const [name, value] of [['sitekeep-file', entry.path], ...fields]) formData.append(name, value);
}

/** The browser does neither for a written document: it goes to no fragment, and not back to where the reader was. */
function keepPlace() {
  const key = () => `sitekeep-scroll ${location.href}`;
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  addEventListener('pagehide', () => sessionStorage.setItem(key(), String(scrollY)));
  addEventListener('DOMContentLoaded', () => {
    const place = arrival?.type === 'navigate' ? null : sessionStorage.getItem(key());
    if (place !== null) addEventListener('load', () => scrollTo({ top: Number(place), behavior: 'instant' }));
    else if (location.hash) location.replace(location.href);
  });
}

function start() {
  const blocks = [...document.querySelectorAll('script[type]')].map((block) => block.firstChild);
  const pack = new Pack(/** @type {Text[]} */ (blocks));
  Object.defineProperty(window, 'sitekeepPack', { value: pack });
  if (!location.search.startsWith('?sitekeep-file='))
    history.replaceState(null, '', pack.locate('index.html') + location.hash);
  const entry = pack.entryAt(location.href);
  if (!entry) return document.body.replaceChildren('This page is not in the saved copy.');
  if (!isPage(entry)) return showFile(pack, entry);
  const markup = pack.markup(entry);
  document.open();
  addEventListener('click', (event) => onClick(pack, event));
  addEventListener('formdata', (event) => onFormData(pack, /** @type {FormDataEvent} */ (event)), true);
  keepPlace();
  const { write, close } = document;
  write.call(document, markup);
  return close.call(document);
}

// Chrome would end a document that is begun within this event. An empty script gives us a task of our own, and holds
// the load event back until the page is there.
addEventListener('DOMContentLoaded', () => {
  document.head.append(
    Object.assign(document.createElement('script'), { src: 'data:text/javascript,', onload: start }),
  );
});
