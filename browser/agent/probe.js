// Answers Go's questions about which links and controls ask for a confirmation.

import { attempt, shared } from './base.js';
import { activity } from './activity.js';
import {
  asConfirmed, confirming, kindOfLink, leadsAway, markedLinks, questionAround, webLinks, withNoOtherWay,
} from './confirm.js';
import { handlerSource, listeners, noteInlineHandlers } from './listeners.js';
import { findControls } from './controls.js';
import { clickOn, elementOf } from './actions.js';
/** @import { Control } from './controls.js' */
/** @import { ConfirmedLink } from './confirm.js' */

/** @returns {HTMLAnchorElement[]} the links whose clicks reach a listener that speaks of confirming */
function suspectLinks() {
  if (activity.observed !== document) noteInlineHandlers(document.documentElement);
  /** @type {Set<EventTarget>} */
  const asking = new Set();
  for (const [target, gestures] of listeners) {
    if (!gestures.has('click')) continue;
    const source = handlerSource(target, 'click');
    // onclick="return ask()" has the question in a function of the page's.
    const called = (source.match(/[\w$]+(?=\()/g) ?? [])
      .map((name) => Object.getOwnPropertyDescriptor(window, name)?.value);
    if ([source, ...called].some((code) => /confirm/i.test(attempt(() => String(code)) ?? ''))) asking.add(target);
  }
  if (!asking.size) return [];
  return webLinks().filter((link) => {
    for (let node = /** @type {Node | null} */ (link); node; node = node.parentNode) if (asking.has(node)) return true;
    return asking.has(window);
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
  return withNoOtherWay(suspects.filter(({ kind }) => asks.get(kind)).map(({ link }) => link), all).map(asConfirmed);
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
