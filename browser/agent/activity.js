// Watches what a page has under way: changes to its document, observers, workers and the like.

import { beforeSetting, intercept, real, shared } from './base.js';
import { labelOf } from './names.js';

/** Work off the main thread shows no sign of life, so it gets this long to give its first, in real milliseconds. */
const BACKGROUND_PATIENCE = 150;
/** Once a worker has answered, it gets this long to say more. Go also waits for the tasks that it has. */
const AFTER_ANSWER = 20;
/** A worker that says more than this in a row, unasked, is a clock. */
const MAX_ANSWERS = 200;

/** How many frames a picture is given to be decoded. */
const DECODING_FRAMES = 30;

export const activity = {
  /** @type {Set<Element>} What IntersectionObservers are watching. */
  watched: new Set(),
  /** Whether only a drawn frame will tell the page's observers what has changed. */
  needsFrame: false,
  watchesSizes: false,
  /** How many elements have ever been watched. */
  watchedEver: 0,
  /** Counts what may be requests: calls of fetch and the like, and addresses that are set. */
  asked: 0,
  /** Counts only the calls of fetch and the like. */
  fetches: 0,
  /** Whether a worker has been told or has said anything since the last step. */
  hasWorkerTraffic: false,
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
  /** @type {{url: string, label: string}[]} */
  freshLinks: [],
  /** @type {Document | undefined} */
  observed: undefined,
};

/** @param {Element} root which an action added, and may take away again before the page is done */
function noteLinks(root) {
  for (const link of [root, ...root.querySelectorAll('a[href],area[href]')]) {
    if (!(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement) || !link.href.startsWith('http'))
      continue;
    const url = link.href.split('#')[0];
    if (!activity.links.has(url)) activity.freshLinks.push({ url, label: labelOf(link) });
    activity.links.add(url);
  }
}

export function noteChange() {
  activity.changed = true;
  activity.needsFrame ||= activity.watched.size > 0 || activity.watchesSizes;
}

/** @param {MutationRecord[]} records */
export function noteMutations(records) {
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

export const mutations = new MutationObserver(noteMutations);

/** Starts watching the document. A popup's window outlives its first, blank one. */
export function observeDocument() {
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

export function noteBackgroundWork() {
  activity.backgroundUntil = real.now() + BACKGROUND_PATIENCE;
  shared.effects++;
}

/** How many workers have sent a message, and how many have so far done neither that nor failed. */
export const workerCounts = { workersHeard: 0, workersSilent: 0 };

/** @type {WeakMap<Worker, number>} How many messages each has sent since it was last sent one. */
const answers = new WeakMap();

/** @param {Worker} worker */
function noteQuestion(worker) {
  answers.set(worker, 0);
  activity.hasWorkerTraffic = true;
  noteBackgroundWork();
}

/** @param {Worker} worker */
function noteAnswer(worker) {
  const count = (answers.get(worker) ?? 0) + 1;
  answers.set(worker, count);
  if (count > MAX_ANSWERS) return;
  activity.hasWorkerTraffic = true;
  activity.backgroundUntil = real.now() + AFTER_ANSWER;
  shared.effects++;
}

window.Worker = new Proxy(Worker, {
  construct(target, args, subclass) {
    const worker = Reflect.construct(target, args, subclass);
    let isSilent = true;
    /** @param {Event} event */
    const hear = (event) => {
      if (isSilent) workerCounts.workersSilent--;
      if (isSilent && event.type === 'message') workerCounts.workersHeard++;
      isSilent = false;
      noteAnswer(worker);
    };
    workerCounts.workersSilent++;
    real.listen.call(worker, 'error', hear);
    real.listen.call(worker, 'message', hear);
    noteQuestion(worker);
    activity.backgroundUntil += 2 * BACKGROUND_PATIENCE;
    return worker;
  },
});
intercept(Worker.prototype, 'postMessage', (post, worker, args) => {
  const { backgroundUntil } = activity;
  noteQuestion(worker);
  activity.backgroundUntil = Math.max(activity.backgroundUntil, backgroundUntil);
  return post.apply(worker, args);
});

/**
 * Has the page count as busy until something off the main thread is done.
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function awaited(work) {
  shared.effects++;
  activity.reading++;
  activity.readingUntil = real.now() + 10 * BACKGROUND_PATIENCE;
  return work.finally(() => activity.reading--);
}

// A body is read and unpacked, and a picture or a sound decoded, after its request has ended.
for (const [owner, methods] of /** @type {const} */ ([
  [Response.prototype, ['arrayBuffer', 'blob', 'json', 'text', 'bytes', 'formData']],
  [ReadableStreamDefaultReader.prototype, ['read']],
  [Blob.prototype, ['arrayBuffer', 'text']],
  [window, ['createImageBitmap']],
])) {
  for (const method of methods) intercept(owner, method, (original, self, args) => awaited(original.apply(self, args)));
}
for (const [owner, method, endings] of /** @type {const} */ ([
  [IDBFactory.prototype, 'open', ['success', 'error', 'blocked']],
  [IDBDatabase.prototype, 'transaction', ['complete', 'abort']],
])) {
  intercept(owner, method, (original, self, args) => {
    const pending = original.apply(self, args);
    void awaited(new Promise((resolve) => endings.forEach((type) => real.listen.call(pending, type, resolve))));
    return pending;
  });
}
beforeSetting(HTMLImageElement.prototype, 'src', () => void activity.asked++);
for (const method of ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']) {
  intercept(WebAssembly, method, (original, self, args) => {
    activity.compiling++;
    return original.apply(self, args).finally(() => activity.compiling--);
  });
}
