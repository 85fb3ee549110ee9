// The runtime makes a page's scripts believe that they are on the live site: they see live addresses, and whatever they
// ask for is answered from the copy. docs/architecture.md has a map of its modules.

import { Archive } from './archive.js';
import { hookAttributes } from './attributes.js';
import { hookBlobs } from './blobs.js';
import { hookCaches } from './caches.js';
import { mapCode } from './code.js';
import { hookCookies, setCookie } from './cookies.js';
import { was } from './css.js';
import { addToHead, create, getAttribute, listenAgain, realSource, remove } from './dom.js';
import { assignment, hookEvaluation } from './evaluation.js';
import { findPack } from './files.js';
import { fillFrame, frameLoaded, hookFrames, show } from './frames.js';
import { hookMethod } from './hook.js';
import { hookLocation, through } from './location.js';
import { hookMessages } from './messages.js';
import { hookWorklets, importModule, linker, mapModules, noteImportMap } from './modules.js';
import { hookNavigation, navigate } from './navigation.js';
import { context, liveAddress, liveBase, toLive } from './page.js';
import { hookPixels } from './pixels.js';
import { hookPlugins } from './plugins.js';
import { watchChance } from './provenance.js';
import { hookRealms } from './realms.js';
import { hookRequests } from './requests.js';
import { hookHistory, openRoute } from './routes.js';
import { reportsSource } from './source.js';
import { addToStorage, fillStorage } from './storage.js';
import { hookStreams } from './streams.js';
import { hookStyles } from './styles.js';
import { trail } from './trail.js';
import { hookTree } from './tree.js';
import { hookServiceWorkers, hookWorkers } from './workers.js';
import { pinWorld } from './world.js';

/** @import { Answer, Ask } from './answer.js' */
/** @import { Context, Site } from './page.js' */

/**
 * A last line of defence against a way of loading that no hook covers. Frames are exempt, since links may lead them to
 * the live site.
 */
function forbidNetwork() {
  const content = "default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src * file: data: blob:";
  if (document.head) remove(addToHead(create('meta', { 'http-equiv': 'Content-Security-Policy', content })));
}

/** @type {(answer: Answer | undefined) => Answer | undefined} */
function received(answer) {
  for (const line of answer?.cookies ?? []) setCookie(line, true);
  return answer;
}

/** @param {string} workerRuntime */
function installHooks(workerRuntime) {
  /** @type {(ask: Ask) => Promise<Answer | undefined>} */
  const later = async (ask) => received(await context.archive.later(ask));
  /** @type {(reference: unknown) => URL | undefined} */
  const resolve = (reference) => toLive(reference);
  const world = () => ({ day: context.site.day, language: context.page.language, seeds: context.page.seeds });
  const scripts = async () => {
    const loaded = await Promise.all((context.page.forWorkers ?? []).map((id) => context.archive.load(id)));
    return loaded.flatMap((answer) => answer ?? []);
  };
  for (const hook of [
    hookBlobs,
    hookEvaluation,
    hookAttributes,
    hookTree,
    hookStyles,
    hookLocation,
    hookHistory,
    hookNavigation,
    hookMessages,
    hookCookies,
    hookStreams,
    hookWorklets,
    hookServiceWorkers,
    hookFrames,
    hookRealms,
    hookCaches,
    hookPixels,
    hookPlugins,
  ])
    hook();
  hookRequests({ resolve, later, now: (ask) => received(context.archive.now(ask)) });
  hookWorkers({
    runtime: workerRuntime,
    base: liveBase,
    world,
    resolve,
    later,
    scripts,
    miss: (url) => context.archive.miss(url),
    track: (work) => context.archive.track(work),
  });
  hookMethod(Navigator.prototype, 'sendBeacon', () => true);
  pinWorld(world());
  watchChance();
}

/**
 * Takes up a document. A window keeps its runtime when a second one is written into it.
 * @param {Context} given
 */
function enter(given) {
  const { page, site, archive } = Object.assign(context, given);
  archive.addTable(page.table ?? {});
  for (const [local, original] of Object.entries(page.was ?? {})) was.set(local, original);
  for (const text of page.importMaps ?? []) noteImportMap(text);
  for (const line of [...(page.cookies ?? []), ...(site.cookies?.[liveAddress().origin] ?? [])]) setCookie(line, true);
  fillStorage(site.storage?.[liveAddress().origin] ?? {});
  addToStorage(page.storage ?? {});
  if (!page.live) forbidNetwork();
  listenAgain();
}

/**
 * @template {any[]} A
 * @param {(...args: A) => void} action
 * @returns {(...args: A) => void} the same for one of the copy's own scripts, which the page is not to see
 */
const unseen =
  (action) =>
  (...args) => {
    if (document.currentScript) remove(document.currentScript);
    action(...args);
  };

/**
 * @returns {Function} the global __sk, which rewritten scripts, the copy's own scripts and the runtimes of other
 * windows call
 */
function makeGlobal() {
  const ownGlobals = new Set(Object.keys(window));
  return Object.assign(through, {
    code: mapCode,
    import: importModule,
    meta: (/** @type {string} */ url) => linker.meta(url || liveBase()),
    /** @type {(current: unknown, set: (value: unknown) => void) => object} */
    assign: (current, set) => assignment(current === location ? (to) => navigate(window, to) : set),

    table: unseen((/** @type {import('./archive.js').Table} */ table) => context.archive.addTable(table)),
    answer: unseen((/** @type {string} */ id, /** @type {Answer} */ answer) => context.archive.answers.set(id, answer)),
    modules: unseen(mapModules),
    openRoute: unseen(openRoute),

    /**
     * @type {(site: Site) => void} Is called instead of start in a window that has the runtime, whose hooks must not be
     * doubled.
     */
    reenter: (site) => enter(readContext(site, context.source)),
    context,
    show,
    fillFrame,
    frameLoaded,
    trail,
    address: () => liveAddress(),
    /** Ends the timers and forgets the variables of a filled popup's last page. */
    clear() {
      if (!context.isFilled) return;
      for (let id = Number(setTimeout(() => {})); id > 0; id--) clearTimeout(id);
      for (const name of Object.keys(window)) {
        if (!ownGlobals.has(name) && !Reflect.deleteProperty(window, name)) Reflect.set(window, name, undefined);
      }
    },
  });
}

/**
 * @param {Site} site
 * @param {string} source
 * @returns {Context} that of the page whose script element is running
 */
function readContext(site, source) {
  const script = document.currentScript;
  const pack = findPack();
  const home = pack ? `${pack.root}_offline/` : new URL('.', realSource(script)).href;
  const page = JSON.parse(getAttribute(script, 'data-page'));
  const filledAs = getAttribute(script, 'data-address');
  const archive = new Archive(home, site.shards);
  archive.addTable(JSON.parse(site.table));
  remove(script); // scripts count their own kind, and look for the first
  const address = filledAs ?? (location.protocol === 'about:' ? page.url : undefined);
  const root = new URL('..', home).href;
  return { site, page, archive, home, root, pack, source, address, isFilled: Boolean(filledAs) };
}

/**
 * @param {Site} site
 * @param {Context | undefined} inherited for a blank window, which has no script element
 * @param {string} source the text of the function that calls this
 * @param {string} workerRuntime
 */
export function start(site, inherited, source, workerRuntime) {
  if (!inherited && reportsSource()) return;
  const given = inherited ?? readContext(site, source);
  Object.assign(context, given);
  Object.defineProperty(window, '__sk', { value: makeGlobal(), configurable: true });
  installHooks(workerRuntime);
  enter(given);
  if (!inherited) openRoute();
}
