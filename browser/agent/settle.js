// Lets a page finish what it has begun, a step at a time.

import { isInert, nextFrame, nextTask, real, state } from './base.js';
import { earliestTimer, hasLaterTimer, renewClock, runTimers, turnStandingLoops } from './clock.js';
import { activity, mutations, noteChange, noteMutations } from './activity.js';
import { confirming, markedLinks } from './confirm.js';
import { guardNavigation, isBlank } from './guard.js';
import { driveAnimations, driveMedia } from './media.js';
import { awaitMessages, hearMessages } from './messages.js';
import { hasShadows, shadowRoots } from './shadows.js';

/** @returns {boolean} whether the page will get no further until a frame is drawn */
function awaitsFrame() {
  const isUnloaded = (/** @type {any} */ element) => !element.complete;
  const hasLazy =
    activity.changed &&
    documentAndShadows().some((root) => real.arrayFrom(root.querySelectorAll('[loading=lazy i]')).some(isUnloaded));
  activity.changed = false;
  return finishAnimations() || activity.needsFrame || hasLazy || (activity.decoding > 0 && activity.framesLeft-- > 0);
}

const documentAndShadows = () => (hasShadows ? [document, ...shadowRoots()] : [document]);

/** @returns {boolean} whether any animation was brought to its end */
function finishAnimations() {
  const animations = documentAndShadows().flatMap((root) => root.getAnimations());
  const running = animations.filter((a) => a.playState === 'running' && a.playbackRate !== 0);
  const finite = running.filter((a) => a.effect?.getComputedTiming().endTime !== Infinity);
  for (const animation of finite) animation.finish();
  return finite.length > 0;
}

/** In real milliseconds. */
const MOMENT = 30;

/**
 * One task may queue the next, as each stage of an import() does, and a busy machine may take our call between two.
 * @returns {Promise<unknown>} settled when the page has no task left to run, or after a moment
 */
function idleOrMoment() {
  if (isInert) return nextTask();
  return new Promise((resolve) => {
    void real.postTask(resolve, { priority: 'background' });
    real.setTimeout(resolve, MOMENT);
  });
}

/** @returns {Promise<void>} settled when the page has loaded, or after a moment */
function loadOrMoment() {
  return new Promise((resolve) => {
    real.listen.call(window, 'load', () => resolve(), { once: true });
    real.setTimeout(resolve, MOMENT);
  });
}

/**
 * Moves the page on by one step. Go calls it whenever the network is quiet.
 * @param {boolean} progressed whether something new was loaded since the last step
 * @param {boolean} calm whether no request has begun or ended since the last step began
 * @param {boolean} impatient whether to go on even if the page has not finished loading
 * @returns {Promise<object>} as browser.step has it
 */
export async function step(progressed, calm, impatient) {
  guardNavigation();
  hearMessages();
  noteMutations(mutations.takeRecords());
  if (progressed) renewClock();
  if (!calm) noteChange();
  const wasLoading = document.readyState !== 'complete' && !impatient && !isBlank() && !isInert;
  if (wasLoading) await loadOrMoment();
  const loading = wasLoading && document.readyState !== 'complete';
  await idleOrMoment();
  // Layout is what asks for backgrounds and fonts.
  void document.documentElement?.getBoundingClientRect();
  let busy = loading;
  if (!loading && awaitsFrame()) {
    activity.needsFrame = false;
    await nextFrame();
    busy = true;
  }
  driveAnimations();
  if (calm && real.now() >= activity.backgroundUntil && driveMedia()) busy = true;
  const waiting =
    activity.compiling > 0 ||
    (activity.reading > 0 && real.now() < activity.readingUntil) ||
    /** @type {any} */ (window).__sk?.context?.archive.pending > 0 ||
    real.now() < activity.backgroundUntil;
  if (waiting) await new Promise((resolve) => real.setTimeout(resolve, 5));
  // An answer or the load event may have started requests that Go has yet to see, so time jumps only after a calm step.
  const ticked = await runTimers((calm || impatient) && !wasLoading && !waiting && !busy);
  if (ticked && activity.observed !== document) noteChange(); // mutations are not yet watched
  busy = ticked || busy || waiting || earliestTimer() !== undefined;
  if ((ticked || !calm) && !isInert && (await awaitMessages())) busy = true;
  const { asked, hasWorkerTraffic } = activity;
  activity.hasWorkerTraffic = false;
  if (!busy) busy = await turnStandingLoops(() => activity.asked !== asked);
  const confirmed = confirming.fresh.splice(0).concat(activity.freshLinks.length ? markedLinks() : []);
  return {
    confirmed,
    busy,
    ticked,
    hasWorkerTraffic,
    isPending: !busy && hasLaterTimer(),
    wantsReload: state.wantsReload,
    destinations: state.destinations.splice(0),
    links: activity.freshLinks.splice(0),
  };
}
