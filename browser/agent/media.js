// Moves on what keeps a time of its own: endless CSS animations, sound and video.

import { intercept, state } from './base.js';
import { addTimer } from './clock.js';
import { noteBackgroundWork } from './activity.js';
import { listenedFor } from './listeners.js';

const MAX_SEEKS = 30;

/** @type {WeakSet<Animation>} */
const drivenAnimations = new WeakSet();
/** @type {Map<HTMLMediaElement, number>} What has been played, with how often we have moved it on. */
const played = new Map();

intercept(HTMLMediaElement.prototype, 'play', (play, self) => {
  played.set(self, played.get(self) ?? 0);
  noteBackgroundWork();
  return play.call(self);
});

/** Has the page's clock report each round of an endless animation, if something listens for that. */
export function driveAnimations() {
  for (const animation of listenedFor.has('animationiteration') ? document.getAnimations() : []) {
    const { endTime, duration } = animation.effect?.getComputedTiming() ?? {};
    if (endTime !== Infinity || !(animation instanceof CSSAnimation) || drivenAnimations.has(animation)) continue;
    drivenAnimations.add(animation);
    const [{ target }, { animationName }] = [/** @type {KeyframeEffect} */ (animation.effect), animation];
    const report = () =>
      target?.dispatchEvent(new AnimationEvent('animationiteration', { bubbles: true, animationName }));
    addTimer(report, duration, () => [], true);
  }
}

/**
 * @returns {boolean} whether anything that plays was moved towards its end, which is done if something listens for that
 */
export function driveMedia() {
  if (state.isStill || !(listenedFor.has('ended') || listenedFor.has('timeupdate'))) return false;
  for (const media of document.querySelectorAll('audio[autoplay],video[autoplay]')) {
    played.set(/** @type {any} */ (media), played.get(/** @type {any} */ (media)) ?? 0);
  }
  for (const [media, seeks] of played) {
    if (media.paused || media.loop || media.seeking || !Number.isFinite(media.duration) || seeks >= MAX_SEEKS) continue;
    played.set(media, seeks + 1);
    media.currentTime = Math.min(media.duration, media.currentTime + Math.max(media.duration / 5, 2));
    noteBackgroundWork();
    return true;
  }
  return false;
}
