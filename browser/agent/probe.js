// Answers Go's questions about which links and controls ask for a confirmation.

import { attempt, shared } from './base.js';
import { activity } from './activity.js';
import {
  asConfirmed,
  confirming,
  kindOfLink,
  leadsAway,
  markedLinks,
  questionAround,
  webLinks,
  withNoOtherWay,
} from './confirm.js';
import { handlerSource, listeners, noteInlineHandlers } from './listeners.js';
import { findControls } from './controls.js';
import { clickOn, elementOf } from './actions.js';
/** @import { Control } from './controls.js' */
/** @import { ConfirmedLink } from './confirm.js' */

/**
 * The crawl follows links before any page is explored, so each that might ask must be found now.
 * @returns {HTMLAnchorElement[]} those whose clicks reach a listener that speaks of confirming, and those that any
 *   listener hears if they are a row's action: one text, with another number in each address
 */
function suspectLinks() {
  if (activity.observed !== document) noteInlineHandlers(document.documentElement);
  /** @type {Map<EventTarget, boolean>} */
  const speaks = new Map();
  for (const [target, gestures] of listeners) {
    if (!gestures.has('click')) continue;
    const source = handlerSource(target, 'click');
    // onclick="return ask()" has the question in a function of the page's.
    const called = (source.match(/[\w$]+(?=\()/g) ?? []).map(
      (name) => Object.getOwnPropertyDescriptor(window, name)?.value,
    );
    speaks.set(
      target,
      [source, ...called].some((code) => /confirm/i.test(attempt(() => String(code)) ?? '')),
    );
  }
  if (!speaks.size) return [];
  const links = webLinks();
  /** @type {Map<string, Set<string>>} */
  const rows = new Map();
  const rowOf = (/** @type {HTMLAnchorElement} */ link) => `${link.textContent} ${link.pathname.replace(/\d+/g, '')}`;
  for (const link of links) {
    const address = link.pathname + link.search;
    if (/\d/.test(address)) rows.set(rowOf(link), (rows.get(rowOf(link)) ?? new Set()).add(address));
  }
  return links.filter((link) => {
    const heard = [speaks.get(window)];
    for (let node = /** @type {Node | null} */ (link); node; node = node.parentNode) heard.push(speaks.get(node));
    if (heard.includes(true)) return true;
    return heard.includes(false) && Number(rows.get(rowOf(link))?.size) > 1;
  });
}

/** @returns {{links: ConfirmedLink[], hasSuspects: boolean}} */
export const confirmedLinks = () => ({ links: markedLinks(), hasSuspects: suspectLinks().length > 0 });

/** @returns {ConfirmedLink[]} the suspects that do ask. One click stands for all links of its kind. */
export function probeLinks() {
  /** @type {Map<string, boolean>} */
  const asks = new Map();
  const all = webLinks(); // now, since a router may replace them at the first click
  const suspects = suspectLinks().map((link) => ({ link, kind: kindOfLink(link) }));
  shared.exploring = true;
  confirming.isProbing = true;
  for (const { link, kind } of suspects) {
    if (asks.has(kind) || !link.isConnected) continue;
    confirming.wasAsked = false;
    clickOn(link);
    asks.set(kind, confirming.wasAsked);
  }
  return withNoOtherWay(
    suspects.filter(({ kind }) => asks.get(kind)).map(({ link }) => link),
    all,
  ).map(asConfirmed);
}

/**
 * @param {Control} control
 * @returns {object | null} what Go needs to judge it, or null if this frame does not have it
 */
export function surroundings(control) {
  if (activity.observed !== document) findControls();
  const element = elementOf(control);
  return element ? { ...questionAround(element), isLink: leadsAway(element) } : null;
}
