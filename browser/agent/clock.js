// A clock that moves only when Go finds the network quiet, and then jumps to the next timer.

import { attempt, nextTask, real, shared } from './base.js';

/** @typedef {{due: number, wait: number, every?: number, era: number, run: () => void, source: unknown}} Timer */

/** How far timers are followed after an action, in the page's milliseconds. */
export const ACTION_HORIZON = 3000;
/** A callback that has run this often without loading anything new is a clock or an animation. */
const MAX_INTERVAL_RUNS = 40;
const MAX_TIMEOUT_RUNS = 200;
const MAX_STANDING = 20;
/** A timer with no longer a wait than this, in milliseconds, is a frame loop if it is still there after loading. */
const FRAME = 50;
/** After an action, frame loops get this many turns to ask for something, and this many real milliseconds for them. */
const [LOOP_TURNS, LOOP_TIME] = [30, 200];

export const clock = {
  now: 0,
  /** The same after loading. */
  loadHorizon: 60_000,
  horizon: 60_000,
  /** Timers that are this close together run without a look at the network between them. */
  batch: 200,
  /** Each action starts an era. Only its own timers are followed, so the page's clocks tick just once in an action. */
  era: 0,
  /** Whether the page's own frame loops are yet to be turned for the action under way. */
  owesLoops: false,
  lastId: 0,
  /** @type {Map<number, Timer>} */
  timers: new Map(),
  /** @type {Map<unknown, number>} */
  runs: new Map(),
  /** @type {() => number} The time that has passed besides our jumps. */
  drift: real.now,
  start: Date.now() - real.now(),
};

/**
 * @param {any} callback
 * @param {any} delay
 * @param {() => any[]} args
 * @param {boolean} repeats
 * @returns {number}
 */
export function addTimer(callback, delay, args, repeats) {
  const wait = Math.max(Number(delay) || 0, repeats ? 4 : 0);
  // oxlint-disable-next-line no-eval -- a timer may be given source text
  const run = typeof callback === 'function' ? () => callback.apply(window, args()) : () => (0, eval)(String(callback));
  const id = ++clock.lastId;
  const source = repeats ? id : String(callback);
  clock.timers.set(id, { due: clock.now + wait, wait, every: repeats ? wait : undefined, era: clock.era, run, source });
  shared.effects++;
  return id;
}

const pageTime = () => clock.now + clock.drift();
/** @type {(id: any) => void} */
const dropTimer = (id) => void clock.timers.delete(Number(id));

Object.assign(window, {
  setTimeout: (/** @type {any} */ callback, /** @type {any} */ delay, /** @type {any[]} */ ...args) =>
    addTimer(callback, delay, () => args, false),
  setInterval: (/** @type {any} */ callback, /** @type {any} */ delay, /** @type {any[]} */ ...args) =>
    addTimer(callback, delay, () => args, true),
  requestAnimationFrame: (/** @type {any} */ callback) => addTimer(callback, 16, () => [pageTime()], false),
  requestIdleCallback: (/** @type {any} */ callback) =>
    addTimer(callback, 1, () => [{ didTimeout: false, timeRemaining: () => 50 }], false),
  clearTimeout: dropTimer,
  clearInterval: dropTimer,
  cancelAnimationFrame: dropTimer,
  cancelIdleCallback: dropTimer,
});

const wallTime = () => Math.floor(clock.start + pageTime());
performance.now = pageTime;
Date.now = wallTime;
window.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [wallTime()], subclass),
  apply: (Target) => new Target(wallTime()).toString(),
});
// oxlint-disable-next-line no-extend-native -- pages compare it with Date
Date.prototype.constructor = window.Date;

/** @returns {[number, Timer] | undefined} the timer to run next */
export function earliestTimer() {
  /** @type {[number, Timer] | undefined} */
  let earliest;
  for (const [id, timer] of clock.timers) {
    const spent = (clock.runs.get(timer.source) ?? 0) >= (timer.every ? MAX_INTERVAL_RUNS : MAX_TIMEOUT_RUNS);
    const mayRun = timer.era === clock.era && timer.due <= clock.horizon && !spent;
    if (mayRun && (!earliest || timer.due < earliest[1].due)) earliest = [id, timer];
  }
  return earliest;
}

/**
 * Runs one batch of timers.
 * @param {boolean} mayJump whether the batch may lie in the future
 * @returns {Promise<boolean>} whether any ran
 */
export async function runTimers(mayJump) {
  let next = earliestTimer();
  const end = mayJump && next ? Math.max(next[1].due, clock.now) + clock.batch : clock.now;
  const began = real.now();
  let ran = false;
  for (; next && next[1].due <= end && real.now() - began < 1000; next = earliestTimer()) {
    const [id, timer] = next;
    clock.now = Math.max(clock.now, timer.due);
    clock.runs.set(timer.source, (clock.runs.get(timer.source) ?? 0) + 1);
    if (timer.every) timer.due = clock.now + timer.every;
    else clock.timers.delete(id);
    ran = true;
    try {
      timer.run();
    } catch (error) {
      reportError(error);
    }
    await nextTask();
  }
  return ran;
}

/**
 * @param {number} id
 * @param {Timer} timer of an earlier era, and so is the one that it sets for its next round
 */
function runStanding(id, timer) {
  if (!clock.timers.has(id)) return;
  if (!timer.every) clock.timers.delete(id);
  const { era } = clock;
  clock.era = timer.era;
  attempt(timer.run);
  clock.era = era;
}

/**
 * Runs once each of the page's own timers that would come round while a reader waits for an action's result.
 * @param {() => boolean} [isAnswer] whether the one that has just run has answered the action, whose timers it then
 *   continues
 * @returns {Promise<void>}
 */
export async function runStandingTimers(isAnswer) {
  const { era } = clock;
  const standing = real
    .arrayFrom(clock.timers)
    .filter(([, timer]) => timer.era < era && timer.wait <= ACTION_HORIZON && (isAnswer || timer.wait > FRAME));
  for (const [id, timer] of standing.slice(0, MAX_STANDING)) {
    const { lastId } = clock;
    runStanding(id, timer);
    if (isAnswer?.()) for (const [setId, set] of clock.timers) if (setId > lastId) set.era = era;
  }
  if (standing.length) await nextTask();
}

/**
 * Turns the frame loops that have run since before the action, once for each action. It may only have set a value for
 * them to act on, as a viewer's zoom button does.
 * @param {() => boolean} hasAsked whether they have begun to load something. They are then the action's own
 * @returns {Promise<boolean>} whether they did
 */
export async function turnStandingLoops(hasAsked) {
  const { era, owesLoops } = clock;
  const loops = () => real.arrayFrom(clock.timers).filter(([, timer]) => timer.era < era && timer.wait <= FRAME);
  if (!owesLoops) return false;
  clock.owesLoops = false;
  const deadline = real.now() + LOOP_TIME;
  for (let turn = 0; turn < LOOP_TURNS && real.now() < deadline && loops().length; turn++) {
    clock.now += ACTION_HORIZON / LOOP_TURNS;
    for (const [id, timer] of loops().slice(0, MAX_STANDING)) runStanding(id, timer);
    await nextTask();
    if (hasAsked()) {
      for (const [, timer] of loops()) Object.assign(timer, { era, due: clock.now });
      renewClock();
      return true;
    }
  }
  return false;
}

/** Runs what waits for the next frame, however often it has run. */
export function turnFrame() {
  for (const [id, timer] of real.arrayFrom(clock.timers)) if (timer.wait <= FRAME) runStanding(id, timer);
}

/** @returns {boolean} whether the action under way has set a timer for after its horizon */
export const hasLaterTimer = () =>
  clock.era > 0 &&
  real
    .arrayFrom(clock.timers.values())
    .some(
      ({ era, due, every }) =>
        era === clock.era && !every && due > clock.horizon && due <= clock.now + clock.loadHorizon,
    );

/** Lets the later timers of the last action run too. */
export function lookFurtherAhead() {
  const later = real.arrayFrom(clock.timers.values()).filter(({ era, every }) => era === clock.era && !every);
  const last = Math.min(Math.max(clock.now, ...later.map(({ due }) => due)), clock.now + clock.loadHorizon);
  clock.horizon = last + ACTION_HORIZON;
}

/**
 * Gives the timers their allowance anew, since something new was loaded.
 * @param {number} [span]
 */
export function renewClock(span = clock.era ? ACTION_HORIZON : clock.loadHorizon) {
  clock.horizon = Math.max(clock.horizon, clock.now + span);
  clock.runs.clear();
}

export function beginEra() {
  clock.era++;
  Object.assign(clock, { horizon: 0, owesLoops: false });
  renewClock();
}
