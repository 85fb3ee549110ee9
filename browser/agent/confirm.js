// Finds what stands behind a confirmation. The words that name an act are Go's to judge.

import { real, shared } from './base.js';
import { labelOf, shapeOf } from './names.js';

/** @typedef {{text: string, isDialog: boolean}} Question */
/** @typedef {{url: string, label: string, confirms?: boolean, question?: Question}} ConfirmedLink */

/** A longer text is content, and no question. */
const MAX_QUESTION = 400;
/** A link with a longer text is no answer to one. */
const MAX_ANSWER = 30;
const DIALOG = 'dialog,[role=dialog],[role=alertdialog],[aria-modal=true],.modal,.dialog,.popover';

export const confirming = {
  /** Whether confirm() has been called since the action began. */
  wasAsked: false,
  /** Whether links are being clicked only to see which of them ask. */
  isProbing: false,
  /** @type {HTMLAnchorElement | null} The link that the action under way has clicked. */
  link: null,
  /** @type {ConfirmedLink[]} Those that Go has not been told of. */
  fresh: [],
};

// The answer is yes, since it may only reveal something. The real dialog tells Go of the question before any request
// that follows from it, and Go then lets only files through.
const realConfirm = window.confirm.bind(window);
window.confirm = () => {
  const isFirst = !confirming.wasAsked;
  confirming.wasAsked = true;
  if (confirming.isProbing) return false;
  if (isFirst && confirming.link) {
    const kind = kindOfLink(confirming.link);
    confirming.fresh.push(...withNoOtherWay(webLinks().filter((link) => kindOfLink(link) === kind)).map(asConfirmed));
    shared.effects++;
  }
  if (isFirst) realConfirm('');
  return true;
};

/** @param {Element} element which an action is about to use */
export function expectQuestion(element) {
  confirming.wasAsked = false;
  confirming.link = leadsAway(element) ? element.closest('a') : null;
}

/** @type {(element: Element) => boolean} */
export const leadsAway = (element) => /^(?!#|javascript:)./i.test(element.closest('a')?.getAttribute('href') ?? '');

/** @returns {HTMLAnchorElement[]} */
export const webLinks = () =>
  real.arrayFrom(document.querySelectorAll('a')).filter((link) => typeof link.href === 'string' && leadsAway(link));

/**
 * A form's "Back" link may ask whether to discard the changes, while the menu leads to the same page with no question.
 * @param {HTMLAnchorElement[]} asking
 * @param {HTMLAnchorElement[]} [all]
 * @returns {HTMLAnchorElement[]} those whose address no other link has
 */
export function withNoOtherWay(asking, all = webLinks()) {
  const asks = new Set(asking);
  const open = new Set(all.filter((link) => !asks.has(link)).map((link) => link.href));
  return asking.filter((link) => !open.has(link.href));
}

/** @type {(link: HTMLAnchorElement) => ConfirmedLink} */
export const asConfirmed = (link) => ({ url: link.href, label: labelOf(link), confirms: true });

/** @type {(link: HTMLAnchorElement) => string} What the "Archive" links of all rows have in common. */
export const kindOfLink = (link) => `${shapeOf(link)} ${labelOf(link)} ${link.href}`.replace(/\d+/g, '');

/**
 * @param {Element} element
 * @returns {Question | undefined} the text of its dialog, or else a question just beside it
 */
export function questionAround(element) {
  const dialog = element.closest(DIALOG);
  const holder = dialog ?? element.parentElement;
  if (!holder || (!dialog && holder.childElementCount > 5)) return undefined;
  const parts = [];
  const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
  for (let length = 0; walker.nextNode();) {
    const text = walker.currentNode.textContent?.trim() ?? '';
    length += text.length;
    if (length > MAX_QUESTION) return undefined;
    // Another button's "Delete" says nothing about this one.
    if (text && !walker.currentNode.parentElement?.closest('a,button')) parts.push(text);
  }
  const text = parts.join(' ');
  return dialog || /[?？]/.test(text) ? { text, isDialog: Boolean(dialog) } : undefined;
}

/**
 * The same as rewrite.asksFirst, for links that came after the DOM was taken.
 * @param {Element} link
 * @returns {boolean}
 */
function asksByAttribute(link) {
  return link.getAttributeNames().some((name) => {
    const value = link.getAttribute(name) ?? '';
    if (name.includes('confirm')) return value !== 'false';
    if (name.startsWith('on')) return /confirm\w*\s*\(/i.test(value);
    return /^(data-)?(hx-|(turbo-|ajax-)?method=)(post|put|patch|delete)(=|$)/i.test(`${name}=${value}`);
  });
}

/** @returns {ConfirmedLink[]} the links that have a question in their markup, or beside them */
export function markedLinks() {
  const marked = webLinks().filter(
    (link) => asksByAttribute(link) || (link.textContent.length < MAX_ANSWER && questionAround(link)),
  );
  return withNoOtherWay(marked).map((link) => ({
    ...asConfirmed(link),
    confirms: asksByAttribute(link),
    question: questionAround(link),
  }));
}
