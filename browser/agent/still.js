// Added to the agent for pictures that must be the same every time.

import { nextFrame, real, state } from './base.js';
import { elementsBelow } from './names.js';
import { beginEra, clock } from './clock.js';
import { agent } from './main.js';
import { revealAgain, watchRevealing } from './revealed.js';

state.isStill = true;
clock.start = STILL_TIME;
clock.batch = 0; // so that no timer overtakes an answer that is on its way
clock.loadHorizon = 10_000;
clock.horizon = clock.loadHorizon;

// Time stands still between timers, except for a script that spins until it has passed.
let readings = { at: 0, count: 0 };
let spun = 0;
clock.drift = () => {
  if (readings.at !== clock.now) readings = { at: clock.now, count: 0 };
  if (++readings.count > 5000) spun++;
  return spun;
};
Object.defineProperty(performance, 'timeOrigin', { value: clock.start });

Object.defineProperty(Document.prototype, 'lastModified', {
  get: () => new Date(STILL_TIME).toISOString().replace(/^(\d+)-(\d+)-(\d+)T(.{8}).*/, '$2/$3/$1 $4'),
});

/** @returns {(Document | ShadowRoot)[]} */
const allRoots = () => [document, ...elementsBelow(document).flatMap((element) => element.shadowRoot ?? [])];
/** @type {(selector: string) => any[]} */
export const everywhere = (selector) => allRoots().flatMap((root) => real.arrayFrom(root.querySelectorAll(selector)));

/**
 * @param {EventTarget} target
 * @param {string} type
 * @returns {Promise<unknown>} settled by the event, or after a time
 */
function eventOrTimeout(target, type) {
  return new Promise((resolve) => {
    for (const ending of [type, 'error']) real.listen.call(target, ending, resolve, { once: true });
    real.setTimeout(resolve, 3000);
  });
}

/** @param {HTMLMediaElement} media */
async function rewind(media) {
  media.autoplay = false;
  media.pause();
  if (media.readyState < 2 && media.networkState === media.NETWORK_LOADING) await eventOrTimeout(media, 'loadeddata');
  if (media.currentTime === 0) return;
  media.currentTime = 0;
  await eventOrTimeout(media, 'seeked');
}

/**
 * @param {HTMLElement} marquee whose own animation is out of a script's reach, and which is shown with its text at rest
 */
function replaceMarquee(marquee) {
  const resting = document.createElement('span');
  const style = getComputedStyle(marquee);
  for (const property of style) resting.style.setProperty(property, style.getPropertyValue(property));
  resting.append(...marquee.childNodes);
  marquee.replaceWith(resting);
}

function endAnimations() {
  for (const animation of allRoots().flatMap((root) => root.getAnimations())) {
    const ends = animation.effect?.getComputedTiming().endTime !== Infinity && animation.playbackRate !== 0;
    if (ends) animation.finish();
    else animation.cancel();
  }
}

/** @param {string[]} selectors of the elements to paint over */
function mask(selectors) {
  for (const box of selectors.flatMap(everywhere).map((element) => element.getBoundingClientRect())) {
    const cover = document.createElement('sitekeep-mask');
    const [left, upper] = [Math.floor(box.left + scrollX), Math.floor(box.top + scrollY)];
    cover.style.cssText =
      `all:initial;position:absolute;z-index:2147483647;background:#f0f;left:${left}px;top:${upper}px;` +
      `width:${Math.ceil(box.right + scrollX) - left}px;height:${Math.ceil(box.bottom + scrollY) - upper}px`;
    document.documentElement.append(cover);
  }
}

/** @type {string[]} The selectors of what the picture does not show. */
export let covered = [];

/**
 * @returns {number} how much is out of view in the largest inner scroller, if the page itself does not scroll, as in an
 * app's shell
 */
function rolledUp() {
  if ((document.scrollingElement?.scrollHeight ?? 0) > innerHeight + 1) return 0;
  const isTall = (/** @type {Element} */ element) =>
    element.clientHeight > innerHeight / 3 && element.scrollHeight > element.clientHeight + 1;
  const scrolls = (/** @type {Element} */ element) =>
    isTall(element) && /auto|scroll/.test(getComputedStyle(element).overflowY);
  return elementsBelow(document)
    .filter(scrolls)
    .reduce((most, element) => Math.max(most, element.scrollHeight - element.clientHeight), 0);
}

Object.assign(agent, {
  rolledUp,
  awaitFrame: nextFrame,

  async awaitResize() {
    beginEra();
    await nextFrame();
  },

  /** @type {(selector: string) => boolean} */
  has: (selector) => everywhere(selector).length > 0,

  /** Lets timers run that lie further ahead, or that were set before the last action. */
  waitLonger() {
    for (const timer of clock.timers.values()) timer.era = clock.era;
    clock.horizon += clock.loadHorizon;
    clock.runs.clear();
  },

  loadEverything() {
    for (const element of everywhere('[loading=lazy i]')) element.loading = 'eager';
    watchRevealing();
  },

  /**
   * Stops all that moves. No timer runs after this.
   * @param {string[]} masked
   * @param {string[]} hidden
   * @returns {Promise<{width: number, height: number}>} the size of the whole page
   */
  async hold(masked, hidden) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync('*,::before,::after{caret-color:transparent!important;transition:none!important}');
    for (const root of allRoots()) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    for (const element of hidden.flatMap(everywhere)) element.style.setProperty('opacity', '0', 'important');
    everywhere('marquee').forEach(replaceMarquee);
    for (const svg of everywhere('svg')) {
      svg.pauseAnimations?.();
      svg.setCurrentTime?.(0);
    }
    for (const bar of everywhere('progress:indeterminate')) bar.value = 0; // no script can stop its animation
    endAnimations();
    revealAgain();
    endAnimations();
    await Promise.all([
      document.fonts.ready,
      ...everywhere('video,audio').map(rewind),
      ...everywhere('img').map((picture) => picture.complete && picture.decode().catch(() => {})),
    ]);
    mask(masked);
    covered = [...masked, ...hidden];
    await nextFrame();
    const whole = document.scrollingElement ?? document.documentElement;
    return { width: Math.max(whole.scrollWidth, innerWidth), height: Math.max(whole.scrollHeight, innerHeight) };
  },
});
