// Scrolls a page and its inner scrollers.

import { nextFrame, real, shared } from './base.js';
import { beginEra, renewClock, runTimers } from './clock.js';
import { activity, mutations, noteMutations } from './activity.js';
import { fire } from './actions.js';
import { expectQuestion } from './confirm.js';
import { listenedFor, listeners, noteInlineHandlers } from './listeners.js';

/** A tall page that asks for nothing on the way is scrolled in this many strides. */
const MAX_STRIDES = 100;

/** @type {Map<Element, number>} How far down each scroller has been. */
export const scrolled = new Map();
/** @type {WeakSet<Element>} The scrollers that ask for things on the way, of which no screenful may be skipped. */
const asking = new WeakSet();

/** @returns {boolean} */
export const noticesScrolling = () =>
  activity.watched.size > 0 || listenedFor.has('scroll') || listenedFor.has('wheel');

/** @returns {Element[]} the page and the inner scrollers, if anything would notice them move */
function scrollers() {
  const [found, seen] = [new Set(), new Set([document.documentElement, document.body])];
  /** @param {HTMLElement | null} element */
  const consider = (element) => {
    for (; element && !seen.has(element); element = element.parentElement) {
      seen.add(element);
      const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
      if (overflows && /auto|scroll/.test(getComputedStyle(element).overflow)) found.add(element);
    }
  };
  for (const element of document.querySelectorAll('[onscroll]')) noteInlineHandlers(element);
  for (const [target, gestures] of listeners) {
    if (gestures.has('scroll') && target instanceof HTMLElement) consider(target);
  }
  for (const element of activity.watched) consider(element.parentElement);
  return noticesScrolling() && document.scrollingElement ? [document.scrollingElement, ...found] : [];
}

/** @returns {Element[]} the watched elements that are in view */
const watchedInView = () =>
  real.arrayFrom(activity.watched).filter((element) => {
    const box = element.getBoundingClientRect();
    return element.isConnected && box.bottom >= 0 && box.top <= innerHeight;
  });

/**
 * @param {Element} scroller
 * @returns {Promise<'stayed' | 'ended' | 'asked'>} the last if it stopped on the way, for the page to get its answers
 */
async function scrollThrough(scroller) {
  const isPage = scroller === document.scrollingElement;
  const sideways = !isPage && scroller.scrollHeight <= scroller.clientHeight;
  const size = sideways ? scroller.clientWidth : scroller.clientHeight;
  const end = (sideways ? scroller.scrollWidth : scroller.scrollHeight) - size;
  const from = scrolled.get(scroller) ?? 0;
  const screenful = Math.max(size * 0.9, 50);
  if (!isPage && from < end) scroller.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  let inView = watchedInView();
  for (let position = from; position < end;) {
    const stride = asking.has(scroller) ? screenful : Math.max(screenful, (end - from) / MAX_STRIDES);
    const { fetches } = activity;
    scrolled.set(scroller, position);
    position = Math.min(position + stride, end);
    scroller.scrollTo({ [sideways ? 'left' : 'top']: position, behavior: 'instant' });
    fire(isPage ? document : scroller, ['scroll']);
    // Observers hear only of what comes into view or leaves it, and only at a frame.
    const before = inView;
    inView = watchedInView();
    if (inView.some((element) => !before.includes(element)) || (before.length && position === end)) await nextFrame();
    await runTimers(true);
    renewClock();
    if (activity.fetches !== fetches && position < end) {
      if (stride === screenful) scrolled.set(scroller, position); // or else it has jumped over some rows
      asking.add(scroller);
      return 'asked';
    }
  }
  scrolled.set(scroller, end);
  return from < end ? 'ended' : 'stayed';
}

/**
 * Scrolls everything from where it has been to its present end.
 * @returns {Promise<{moved: boolean, hasMore?: boolean}>} whether anything moved, and whether it stopped on the way
 */
export async function scrollOn() {
  shared.exploring = true;
  expectQuestion(document.documentElement);
  beginEra();
  const all = scrollers();
  if (!all.length) return { moved: false };
  const [effects, elements] = [shared.effects, document.getElementsByTagName('*').length];
  const sources = () => real.arrayFrom(document.images, (picture) => picture.src).join();
  const before = sources();
  let moved = false;
  for (const scroller of all) {
    const outcome = await scrollThrough(scroller);
    if (outcome === 'asked') return { moved: true, hasMore: true };
    moved ||= outcome === 'ended';
  }
  noteMutations(mutations.takeRecords());
  if (activity.watched.size || shared.effects !== effects) return { moved };
  if (document.getElementsByTagName('*').length !== elements || sources() !== before) return { moved };
  if (moved) scrollBack(); // nothing came of it, and nothing has been drawn meanwhile
  return { moved: false };
}

/** @returns {boolean} whether anything had to be scrolled back */
export function scrollBack() {
  const moved = real.arrayFrom(scrolled.keys()).filter((scroller) => scroller.scrollTop > 0 || scroller.scrollLeft > 0);
  for (const scroller of moved) {
    scroller.scrollTo({ top: 0, left: 0, behavior: 'instant' });
    fire(scroller === document.scrollingElement ? document : scroller, ['scroll']);
  }
  activity.needsFrame ||= moved.length > 0 && activity.watched.size > 0;
  return moved.length > 0;
}
