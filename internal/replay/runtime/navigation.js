// Sends navigation by scripts, links and forms to the saved pages.

import { absentForm, isOwnSite, searchFor } from './absent.js';
import { linkTarget } from './address.js';
import { addressOf, attributeOf } from './attributes.js';
import { markupAt } from './blobs.js';
import { mapCode } from './code.js';
import { always, create, getAttribute, selectAll, setAttribute, unlessCancelled } from './dom.js';
import { locate } from './files.js';
import { canFill, fillPopup, hostOf } from './frames.js';
import { attempt, borrow, dispatch, hookMethod, listen } from './hook.js';
import { digestOf, fieldsOf } from './keys.js';
import { context, isThisPage, liveAddress, toLive, withoutHash } from './page.js';
import { adopt, writeAt } from './realms.js';
import { originalName } from './treatment.js';

const nativeOpen = borrow(window, 'open');
const nativeHref = borrow(HTMLAnchorElement.prototype, 'href', 'get');

/** Whether the navigation now beginning is one that is already mapped. */
let isSteered = false;

/**
 * @param {any} view
 * @param {string} address a real one
 * @param {boolean} [replace]
 */
export function steer(view, address, replace) {
  isSteered = true;
  try {
    if (replace) view.location.replace(address);
    else view.location.href = address;
  } finally {
    isSteered = false;
  }
}

/**
 * Sends a window to what a script of this page names.
 * @param {any} view
 * @param {unknown} reference
 * @param {boolean} [replace]
 */
export function navigate(view, reference, replace) {
  const [text, url] = [String(reference), toLive(reference)];
  if (markupAt(text) && view !== window) return writeAt(view, text);
  if (!url) return steer(view, /^\s*javascript:/i.test(text) ? mapCode(text) : text, replace);
  const current = attempt(() => view.__sk.address());
  if (current && url.href.includes('#') && withoutHash(url) === withoutHash(current)) {
    // A written document's own entries in the history would reload the window around it.
    return steer(view, withoutHash(view.location.href) + (url.hash || '#'), replace || view.__sk.context.isFilled);
  }
  const waiting = context.archive.awaits({ url });
  if (waiting) return void waiting.then(() => navigate(view, url, replace));
  const host = hostOf(view);
  return host ? host.show(view, url.href, replace) : steer(view, linkTarget(url), replace);
}

/** @param {any} view */
export function reload(view) {
  if (attempt(() => view.__sk.context.isFilled)) hostOf(view)?.show(view, view.__sk.address().href, true);
  else view.location.reload();
}

/**
 * @param {string} name
 * @param {any} [view]
 * @returns {any} the window that a target names among this one's frames and neighbours, or undefined for a new one
 */
function windowNamed(name, view = window.top) {
  const reserved = { '': window, _self: window, _top: window.top, _parent: window.parent }[name.toLowerCase()];
  if (reserved || attempt(() => view.name) === name) return reserved ?? view;
  for (let i = 0; i < view.length; i++) {
    const found = attempt(() => view[name]) === view[i] ? view[i] : windowNamed(name, view[i]);
    if (found) return found;
  }
  return undefined;
}

/**
 * Serves window.open.
 * @param {unknown} reference
 * @param {unknown} [name]
 * @param {unknown} [features]
 * @returns {Window | null}
 */
function openWindow(reference = '', name = '_blank', features = '') {
  const text = String(reference ?? '');
  const url = text ? toLive(text) : undefined;
  const named = windowNamed(String(name || '_blank'));
  if (named && text) navigate(named, text);
  if (named) return named;
  const isApart = /noopener|noreferrer/.test(String(features));
  const isDirect = url ? isApart || (!context.archive.awaits({ url }) && !canFill(url)) : !markupAt(text);
  const opened = nativeOpen(window, isDirect ? ((url && linkTarget(url)) ?? text) : '', name, features);
  if (opened && (!isDirect || /^(about:blank)?$/.test(text))) adopt(opened);
  if (opened && !isDirect) void (url ? fillPopup(opened, url) : writeAt(opened, text));
  return opened;
}

/** @type {(element: Element, attribute?: string) => string} */
function targetOf(element, attribute = 'target') {
  const [base] = selectAll(document, 'base[target]');
  return getAttribute(element, attribute) ?? (base ? getAttribute(base, 'target') : '');
}

/**
 * Brings a link up to date before it is followed, since the route may have changed, and follows it ourselves where the
 * browser cannot.
 * @param {MouseEvent} event
 */
function onClick(event) {
  const link = /** @type {any} */ (
    event.composedPath().find((node) => /^(a|area)$/.test(/** @type {any} */ (node).localName))
  );
  if (!link) return;
  unlessCancelled(event, () => {
    const written = attributeOf(link, 'href');
    const url = written === null ? undefined : toLive(addressOf(link, 'href'));
    if (!url || written === null) return;
    const isStale = toLive(getAttribute(link, 'href'), context.root) || withoutHash(liveAddress()) !== context.page.url;
    const [waiting, target] = [isStale && !isThisPage(url) && context.archive.awaits({ url }), targetOf(link)];
    const view =
      event.ctrlKey || event.metaKey || event.shiftKey || link.hasAttribute('download')
        ? undefined
        : windowNamed(target);
    if (view && (waiting || hostOf(view))) {
      event.preventDefault();
      navigate(view, url);
      return;
    }
    const refresh = () => {
      setAttribute(link, originalName('href'), written);
      setAttribute(link, 'href', linkTarget(url));
    };
    if (!waiting) return void ((isStale || isThisPage(url)) && refresh());
    event.preventDefault();
    void waiting.then(() => {
      refresh();
      dispatch(
        link,
        new MouseEvent('click', { ctrlKey: event.ctrlKey, metaKey: event.metaKey, shiftKey: event.shiftKey }),
      );
    });
  });
}

/**
 * @param {URL} url
 * @param {FormData} form
 * @returns {string | undefined} the page that a person got by posting the very same there
 */
function recordedResult(url, form) {
  const fields = fieldsOf('', String(new URLSearchParams(/** @type {any} */ (form))));
  const match = context.archive.find({ url, method: 'POST', fields });
  const isSame = Object.entries(fields).every(([name, value]) => match?.fields[name] === digestOf(value));
  return match?.file && isSame ? locate(match.file) : undefined;
}

/**
 * Opens the page that a form leads to, or the one that says why there is none.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 * @returns {boolean} whether it did
 */
function submit(form, submitter) {
  /** @type {(name: string) => string | null} */
  const setting = (name) => (submitter && attributeOf(submitter, `form${name}`)) ?? attributeOf(form, name);
  const url = toLive(setting('action') || liveAddress());
  if (!url || /dialog/i.test(setting('method') ?? '')) return false;
  const [fields, target] = [new FormData(form, submitter), setting('target') ?? (targetOf(form) || '_self')];
  const [isPost, search] = [/post/i.test(setting('method') ?? ''), searchFor(url, fields)];
  const instead =
    (isPost ? recordedResult(url, fields) : undefined) ?? search ?? (isOwnSite(url) ? absentForm(url) : undefined);
  if (isPost && instead) openWindow(instead, target);
  if (isPost) return Boolean(instead);
  /**
   * @type {(text: any) => string} What is beyond ASCII is left to a link, which encodes it in the page's charset as a
   * form does.
   */
  const encode = (text) =>
    String(text.name ?? text).replace(/[^\u0080-\uffff]+/g, (s) => String(new URLSearchParams({ s })).slice(2));
  const query = [...fields].map((pair) => pair.map(encode).join('=')).join('&');
  const to = new URL(nativeHref(create('a', { href: `${url.origin}${url.pathname}?${query}${url.hash}` })));
  const go = () => {
    const saved = context.archive.findPage(to);
    if (search && saved?.query !== to.search) openWindow(search, target);
    else openWindow(isOwnSite(to) && !saved?.file ? absentForm(to) : to, target);
  };
  void (context.archive.awaits({ url: to })?.then(go) ?? go());
  return true;
}

/** @param {SubmitEvent} event */
function onSubmit(event) {
  unlessCancelled(
    event,
    () => event.isTrusted && submit(/** @type {any} */ (event.target), event.submitter) && event.preventDefault(),
  );
}

/**
 * Catches navigation by a location that reached a script unseen. The browser has
 * resolved the reference against the file, so it is worked out again against the live address.
 * @param {any} event
 */
function onNavigate(event) {
  const isByScript = !event.sourceElement && !event.formData && !/reload|traverse/.test(event.navigationType);
  if (isSteered || !event.cancelable || !isByScript || event.destination.sameDocument) return;
  const to = new URL(event.destination.url);
  if (context.pack?.entryAt(to.href)) return;
  const [folder, isInside] = [URL.parse('.', location.href)?.href ?? context.root, to.href.startsWith(context.root)];
  let reference = to.href;
  if (to.href.startsWith(folder)) reference = to.href.slice(folder.length);
  else if (isInside) return;
  else if (to.protocol === location.protocol && to.host === location.host)
    reference = to.pathname + to.search + to.hash;
  const url = toLive(reference);
  const file = url && context.archive.findPage(url)?.file;
  if (!url || (isInside && (!file || to.href.startsWith(context.root + file))) || (url.href === to.href && !file))
    return;
  event.preventDefault();
  queueMicrotask(() => navigate(window, url, event.navigationType === 'replace'));
}

export function hookNavigation() {
  hookMethod(window, 'open', (_, __, args) => openWindow(...args));
  hookMethod(HTMLFormElement.prototype, 'submit', (call, form) => submit(form) || call());
  always(() => {
    listen(window, 'click', onClick, true);
    listen(window, 'submit', onSubmit, true);
    const { navigation } = /** @type {any} */ (window);
    if (navigation && !context.address) listen(navigation, 'navigate', onNavigate);
  });
}
