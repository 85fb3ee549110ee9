// What all of the agent uses: the browser's own functions, the frame's state, and ways to hook and to wait.

/** @typedef {{url: string, popup: boolean, route?: boolean}} Destination */

export const real = {
  setTimeout: window.setTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  /** @type {(task: Function, options: object) => Promise<unknown>} */
  postTask: /** @type {any} */ (window).scheduler.postTask.bind(/** @type {any} */ (window).scheduler),
  listen: EventTarget.prototype.addEventListener,
  getAttribute: Element.prototype.getAttribute,
  replaceState: History.prototype.replaceState,
  go: History.prototype.go,
  now: performance.now.bind(performance),
  // Old libraries such as Prototype replace these with functions that take no iterators.
  arrayFrom: Array.from.bind(Array),
};

export const { toDataURL } = HTMLCanvasElement.prototype;
/** @type {Function} */
export const drawImage = CanvasRenderingContext2D.prototype.drawImage;

/**
 * @template T
 * @param {() => T} action
 * @returns {T | undefined} undefined if the browser refuses, as it does a look into a window of another origin
 */
export function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * @type {(name: string) => string | undefined} Reads a value that the load before left for this one, and hides it from
 * the page.
 */
export const takeFromSession = (name) =>
  attempt(() => {
    const value = window === top ? sessionStorage.getItem(name) : null;
    if (value !== null) sessionStorage.removeItem(name);
    return value ?? undefined;
  });

/**
 * What the frames of one origin have in common, since they act on each other.
 * @type {{exploring: boolean, effects: number, variant: number}}
 */
export const shared = attempt(() => /** @type {any} */ (top).__sitekeepAgent.shared) ?? {
  /** Whether what happens now is our doing, and not the page's own loading. */
  exploring: false,
  /** Counts everything that a page does in answer to an action. */
  effects: 0,
  variant: 0,
};

export const state = {
  /** Whether Math.random is the browser's own. */
  hasOwnRandom: false,
  /** Whether nobody will look at what it draws. */
  isUnseen: false,
  isCoarse: false,
  /** Whether it is being photographed. */
  isStill: false,
  /** Whether it has asked to be loaded again, after storing something. */
  wantsReload: false,
  /** Whether we are done with the page, which must then make no more requests. */
  finished: false,
  /** @type {Destination[]} Where the page tried to go since Go last asked. */
  destinations: [],
  /** @type {{kind: string, detail: string}[]} As capture.Caveat has them. */
  caveats: [],
};

/** @returns {string} the place in the page's own code that is now running */
export const callerSite = () =>
  (new Error().stack ?? '')
    .split('\n')
    .find((line) => line.includes('http'))
    ?.replace(document.URL, '') ?? '';

/**
 * Has a function called before a property is read.
 * @param {object} owner
 * @param {string} property
 * @param {(self: any) => void} before
 */
export function beforeReading(owner, property, before) {
  const { get, set } = Object.getOwnPropertyDescriptor(owner, property) ?? {};
  if (!get) return;
  Object.defineProperty(owner, property, {
    set,
    get() {
      before(this);
      return get.call(this);
    },
  });
}

/** @type {(address: string | null) => boolean} */
export const isScript = (address) => /^\s*javascript:/i.test(address ?? '');

/**
 * Replaces a method by one that is given the original.
 * @param {any} owner
 * @param {string} method
 * @param {(original: Function, self: any, args: any[]) => any} replacement
 */
export function intercept(owner, method, replacement) {
  const original = owner?.[method];
  if (!original) return;
  owner[method] = new Proxy(original, { apply: (target, self, args) => replacement(target, self, args) });
}

/**
 * Has a function called before a property is set. It stops the setting by returning false.
 * @param {object} owner
 * @param {string} property
 * @param {(self: any, value: any) => boolean | void} before
 */
export function beforeSetting(owner, property, before) {
  const { get, set } = Object.getOwnPropertyDescriptor(owner, property) ?? {};
  if (!set) return;
  Object.defineProperty(owner, property, {
    get,
    set(value) {
      if (before(this, value) !== false) set.call(this, value);
    },
  });
}

const taskChannel = new MessageChannel();
/** @type {(() => void)[]} */
const taskWaiters = [];
taskChannel.port1.onmessage = () => taskWaiters.shift()?.();

/** In a frame that is sandboxed without scripts, Go's calls run, but no listener or timer ever does. */
export const isInert = matchMedia('(scripting: none)').matches;

/** @returns {Promise<void>} settled once the tasks that are already queued have run */
export function nextTask() {
  if (isInert) return Promise.resolve();
  return new Promise((resolve) => {
    taskWaiters.push(resolve);
    taskChannel.port2.postMessage(0);
  });
}

/** @returns {Promise<void>} settled once a frame has been drawn, or soon where none is, as in a hidden frame */
export async function nextFrame() {
  if (isInert) return;
  const draw = /** @type {any} */ (window).__sitekeepDraw;
  const deadline = real.now() + (draw && window === top ? 2000 : 100);
  let drawn = false;
  const frame = new Promise((resolve) => real.requestAnimationFrame(resolve)).then(() => {
    drawn = true;
  });
  // oxlint-disable-next-line no-unmodified-loop-condition -- the promise above ends the loop
  while (!drawn && real.now() < deadline) {
    draw?.('');
    await Promise.race([frame, new Promise((resolve) => real.setTimeout(resolve, 10))]);
  }
  await nextTask();
}
