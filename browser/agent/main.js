// What Go calls. The agent runs before any script of a page, in every frame.

import { attempt, nextFrame, real, shared, state } from './base.js';
import { ACTION_HORIZON as MOMENT, clock, renewClock, runTimers } from './clock.js';
import { chanceSites, VARIANT } from './variation.js';
import { workerCounts } from './activity.js';
import { cookies, leaveStorage } from './storage.js';
import { blockingRequests, guard, leave, realOpen } from './guard.js';
import { expectShadows, shadowRoots } from './shadows.js';
import { step } from './settle.js';
import { elementAt } from './locators.js';
import { offered } from './controls.js';
import { act, presence } from './actions.js';
import { scrollBack, scrollOn } from './scrolling.js';
import { goBack } from './history.js';
import { catchUp } from './drawing.js';
import { confirmedLinks, probeLinks, surroundings } from './probe.js';
import { loadedPictures, survey, visibleText } from './effects.js';
import { consentBanner, storedItems } from './consent.js';
import { flashUse, movieStates } from './movies.js';
import { pixels } from './pixels.js';
import { applyPreset } from './preset.js';
import { screenReads } from './screen.js';
import { Freezer } from './freeze.js';
/** @import { Destination } from './base.js' */

/**
 * @returns {string} the address that the document was loaded from, which neither pushState nor document.open changes
 */
function loadedAddress() {
  const address = performance.getEntriesByType('navigation')[0]?.name ?? '';
  return address.startsWith('about:') ? '' : address;
}

/** @type {Freezer | undefined} */
let frozen;

/** @returns {object} as browser.sight has it */
function look() {
  const isBroken = (/** @type {HTMLImageElement} */ picture) =>
    picture.complete && !picture.naturalWidth && picture.currentSrc;
  const pictures = [document, ...shadowRoots()].flatMap((root) => real.arrayFrom(root.querySelectorAll('img')));
  return {
    address: loadedAddress(),
    title: document.title,
    text: visibleText(),
    language: navigator.language,
    pictures: loadedPictures(),
    brokenPictures: pictures.filter(isBroken).length,
    misses: guard.misses,
    chance: real.arrayFrom(chanceSites),
    screenReads,
    refusals: real.arrayFrom(pixels.refusals),
    showsPassword: real
      .arrayFrom(document.querySelectorAll('[type=password]'))
      .some((field) => field.checkVisibility()),
    hasCanvas: Boolean(document.querySelector('canvas')),
    ...workerCounts,
    ...movieStates(),
  };
}

/** @param {boolean} declaresShadows whether the markup has shadow roots, which no hook sees */
function freeze(declaresShadows) {
  if (declaresShadows) expectShadows();
  frozen = new Freezer(document, document.URL.split('#')[0] !== loadedAddress().split('#')[0]);
}

/**
 * @param {Record<string, Destination>} resolved where controls led, by their locators
 * @returns {string} the DOM as it was frozen
 */
function frozenText(resolved) {
  for (const [locator, destination] of Object.entries(resolved)) {
    const element = elementAt(locator);
    if (element) frozen?.link(element, destination);
  }
  return frozen?.text() ?? '';
}

const cookiesByActions = () => Object.values(cookies.byActions).filter(Boolean);

/**
 * Ends the work on a document.
 * @param {boolean} isReload whether the page asked to be loaded again
 * @param {number} variant that the next load is to be
 * @returns {object} what browser.load.leave takes over
 */
function finish(isReload, variant) {
  leave();
  leaveStorage(isReload);
  if (variant) attempt(() => sessionStorage.setItem(VARIANT, String(variant)));
  const ownCookies = cookiesByActions();
  const taken = real.arrayFrom(pixels.taken);
  const blocking = real.arrayFrom(blockingRequests);
  return { address: loadedAddress(), cookies: cookies.atLoad, ownCookies, blocking, taken, caveats: state.caveats };
}

/**
 * Runs the user's script. Timers and frames go on meanwhile, since it may wait for one.
 * @param {string} source
 */
async function run(source) {
  let running = true;
  // oxlint-disable-next-line no-eval -- running the user's source text is the point
  const done = (0, eval)(`(async () => {${source}\n})()`).finally(() => {
    running = false;
  });
  done.catch(() => {}); // awaited below
  // oxlint-disable-next-line no-unmodified-loop-condition -- the promise above ends the loop
  while (running) {
    await Promise.all([nextFrame(), new Promise((resolve) => real.setTimeout(resolve, 10))]);
    renewClock();
    await runTimers(true);
  }
  await done;
}

export const agent = {
  shared,
  state,
  run,
  step,
  look,
  freeze,
  frozenText,
  finish,
  survey,
  act,
  presence,
  scrollOn,
  scrollBack,
  offered,
  goBack,
  surroundings,
  confirmedLinks,
  probeLinks,
  applyPreset,
  catchUp,
  /** @type {(withBanner: boolean) => object} as browser.needs has it */
  needs: (withBanner) => ({ ...flashUse(), banner: withBanner ? consentBanner() : null }),
  stored: () => ({ cookies: cookiesByActions(), storage: storedItems() }),
  /** Lets as much of the page's time pass as an action would. */
  moveOn() {
    clock.now = Math.max(clock.now, clock.horizon);
    renewClock(MOMENT);
  },
  /** @returns {string[]} A copy's own markup has only relative links, and its runtime makes absolute ones. */
  madeLinks: () =>
    real
      .arrayFrom(document.links)
      .filter(
        (link) =>
          real.getAttribute.call(link, 'sk-href') &&
          /^(file|https?):/.test(real.getAttribute.call(link, 'href') ?? '') &&
          link.checkVisibility(),
      )
      .map((link) => link.href),
  /** @returns {string} the real address, which is first made another, or Chrome would only scroll to its fragment */
  leaveForReload() {
    const { href } = location;
    leave();
    real.replaceState.call(history, null, '', '?leaving');
    return href;
  },
  /** @type {(address: string) => void} */
  openPopup(address) {
    realOpen.call(window, address, '_blank');
  },
};
Object.defineProperty(window, '__sitekeepAgent', { value: agent });
