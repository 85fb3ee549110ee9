// Lets a page finish what it has begun, a step at a time.

/** Work off the main thread shows no sign of life, so it gets this long after its last one, in real milliseconds. */
const BACKGROUND_PATIENCE = 150;

/** How many frames a picture is given to be decoded. */
const DECODING_FRAMES = 30;

const activity = {
  /** @type {Set<Element>} What IntersectionObservers are watching. */
  watched: new Set(),
  /** Whether only a drawn frame will tell the page's observers what has changed. */
  needsFrame: false,
  watchesSizes: false,
  /** How many elements have ever been watched. */
  watchedEver: 0,
  /** Counts what may be requests: calls of fetch and the like, and addresses that are set. */
  asked: 0,
  /** How many pictures are being decoded, which takes frames, and how many more frames they may have. */
  decoding: 0,
  framesLeft: 0,
  /** Whether anything has happened since lazy elements were last looked for. */
  changed: true,
  backgroundUntil: 0,
  compiling: 0,
  reading: 0,
  readingUntil: 0,
  /** @type {Set<Node>} Nodes added since controls were last looked for. */
  added: new Set(),
  /** @type {Set<string>} */
  links: new Set(),
  /** @type {string[]} The addresses of the classic scripts that have run since the last step. */
  ran: [],
  /** @type {{url: string, label: string}[]} */
  freshLinks: [],
  /** @type {Document | undefined} */
  observed: undefined,
};

/** @param {Element} root which an action added, and may take away again before the page is done */
function noteLinks(root) {
  for (const link of [root, ...root.querySelectorAll('a[href],area[href]')]) {
    if (!(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement) || !link.href.startsWith('http')) continue;
    const url = link.href.split('#')[0];
    if (!activity.links.has(url)) activity.freshLinks.push({ url, label: labelOf(link) });
    activity.links.add(url);
  }
}

function noteChange() {
  activity.changed = true;
  activity.needsFrame ||= activity.watched.size > 0 || activity.watchesSizes;
}

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  shared.effects += records.length;
  for (const record of records) {
    if (record.attributeName === 'href') noteLinks(/** @type {Element} */ (record.target));
    if (record.attributeName === 'src') activity.asked++;
    if (record.attributeName?.endsWith('disabled')) activity.added.add(record.target);
    for (const node of record.addedNodes) {
      if (!(node instanceof Element)) continue;
      if (node.hasAttribute('src')) activity.asked++;
      activity.added.add(node);
      noteLinks(node);
    }
  }
  if (records.length > 0) noteChange();
}

const scriptAddress = Object.getOwnPropertyDescriptor(HTMLScriptElement.prototype, 'src')?.get;
real.listen.call(document, 'load', ({ target }) => {
  if (target instanceof HTMLScriptElement && target.type !== 'module') activity.ran.push(scriptAddress?.call(target));
}, true);

const mutations = new MutationObserver(noteMutations);

/** Starts watching the document. A popup's window outlives its first, blank one. */
function observeDocument() {
  if (activity.observed === document) return;
  activity.observed = document;
  mutations.observe(document, { childList: true, subtree: true, attributes: true, characterData: true });
}

intercept(IntersectionObserver.prototype, 'observe', (observe, self, [target]) => {
  observe.call(self, target);
  activity.watched.add(target);
  activity.watchedEver++;
  activity.needsFrame = true;
});
intercept(IntersectionObserver.prototype, 'unobserve', (unobserve, self, [target]) => {
  activity.watched.delete(target);
  unobserve.call(self, target);
});
intercept(ResizeObserver.prototype, 'observe', (observe, self, args) => {
  activity.needsFrame = activity.watchesSizes = true;
  observe.apply(self, args);
});

intercept(HTMLImageElement.prototype, 'decode', (decode, self) => {
  activity.decoding++;
  activity.framesLeft = DECODING_FRAMES;
  return decode.call(self).finally(() => activity.decoding--);
});
// A view transition would wait for a picture of the old view, and none is drawn.
intercept(Document.prototype, 'startViewTransition', (start, self, args) => {
  const transition = start.apply(self, args);
  transition.skipTransition();
  Object.defineProperty(transition, 'ready', { value: transition.ready.catch(() => transition.updateCallbackDone) });
  return transition;
});

/** @returns {boolean} whether the page will get no further until a frame is drawn */
function awaitsFrame() {
  const isUnloaded = (/** @type {any} */ element) => !element.complete;
  const hasLazy = activity.changed &&
    documentAndShadows().some((root) => real.arrayFrom(root.querySelectorAll('[loading=lazy i]')).some(isUnloaded));
  activity.changed = false;
  return finishAnimations() || activity.needsFrame || hasLazy || (activity.decoding > 0 && activity.framesLeft-- > 0);
}

function noteBackgroundWork() {
  activity.backgroundUntil = real.now() + BACKGROUND_PATIENCE;
  shared.effects++;
}

/** How many workers have sent a message, and how many have so far done neither that nor failed. */
const workerCounts = { workersHeard: 0, workersSilent: 0 };

window.Worker = new Proxy(Worker, {
  construct(target, args, subclass) {
    const worker = Reflect.construct(target, args, subclass);
    let heard = 0;
    let isSilent = true;
    const endSilence = () => {
      if (isSilent) workerCounts.workersSilent--;
      isSilent = false;
    };
    workerCounts.workersSilent++;
    real.listen.call(worker, 'error', endSilence);
    real.listen.call(worker, 'message', () => {
      endSilence();
      if (++heard === 1) workerCounts.workersHeard++;
      if (heard < 20) noteBackgroundWork();
    });
    noteBackgroundWork();
    activity.backgroundUntil += 2 * BACKGROUND_PATIENCE;
    return worker;
  },
});
for (const [owner, method] of /** @type {const} */ ([[Worker.prototype, 'postMessage'], [IDBFactory.prototype, 'open']])) {
  intercept(owner, method, (original, self, args) => {
    noteBackgroundWork();
    return original.apply(self, args);
  });
}
// A body is read, and unpacked, off the main thread, after its request has ended.
for (const method of ['arrayBuffer', 'blob', 'json', 'text']) {
  intercept(Response.prototype, method, (original, self, args) => {
    activity.reading++;
    activity.readingUntil = real.now() + 10 * BACKGROUND_PATIENCE;
    return original.apply(self, args).finally(() => activity.reading--);
  });
}
beforeSetting(HTMLImageElement.prototype, 'src', () => void activity.asked++);
for (const method of ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']) {
  intercept(WebAssembly, method, (original, self, args) => {
    activity.compiling++;
    return original.apply(self, args).finally(() => activity.compiling--);
  });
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

/** @returns {Promise<void>} settled when the page has loaded, or after a moment */
function loadOrMoment() {
  return new Promise((resolve) => {
    real.listen.call(window, 'load', () => resolve(), { once: true });
    real.setTimeout(resolve, 30);
  });
}

/**
 * Moves the page on by one step. Go calls it whenever the network is quiet.
 * @param {boolean} progressed whether something new was loaded since the last step
 * @param {boolean} calm whether no request has begun or ended since the last step began
 * @param {boolean} impatient whether to go on even if the page has not finished loading
 * @returns {Promise<object>} as browser.step has it
 */
async function step(progressed, calm, impatient) {
  guardNavigation();
  noteMutations(mutations.takeRecords());
  if (progressed) renewClock();
  if (!calm) noteChange();
  const wasLoading = document.readyState !== 'complete' && !impatient && !isBlank() && !isInert;
  if (wasLoading) await loadOrMoment();
  const loading = wasLoading && document.readyState !== 'complete';
  await nextTask();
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
  const waiting = activity.compiling > 0 || (activity.reading > 0 && real.now() < activity.readingUntil) ||
    /** @type {any} */ (window).__sk?.context?.archive.pending > 0 ||
    real.now() < activity.backgroundUntil;
  if (waiting) await new Promise((resolve) => real.setTimeout(resolve, 5));
  // An answer or the load event may have started requests that Go has yet to see, so time jumps only after a calm step.
  const ticked = await runTimers((calm || impatient) && !wasLoading && !waiting && !busy);
  if (ticked && activity.observed !== document) noteChange(); // mutations are not yet watched
  busy = ticked || busy || waiting || earliestTimer() !== undefined;
  const confirmed = confirming.fresh.splice(0).concat(activity.freshLinks.length ? markedLinks() : []);
  return {
    confirmed, busy, ticked, wantsReload: state.wantsReload, ran: activity.ran.splice(0),
    destinations: state.destinations.splice(0), links: activity.freshLinks.splice(0),
  };
}
