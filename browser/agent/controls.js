// Finds the things that a reader could do to a page.

import { attempt, real } from './base.js';
import { elementsBelow, hashOf, isPlayer, labelOf, shapeOf } from './names.js';
import { activity, mutations, noteMutations, observeDocument } from './activity.js';
import { handlerSource, listeners, newlyListening, noteInlineHandlers } from './listeners.js';
import { isLikelyTarget, namesIn } from './delegation.js';
import { DIRECTIONS, shortcutsIn } from './keys.js';
import { locate } from './locators.js';
/** @import { Gesture } from './listeners.js' */

/**
 * A control is one gesture on one element, with a value where the gesture takes one.
 * Its locator and kind are in terms that a reader sees, and are the same in the copy; see locators.js. Its signature
 * and family also take in the source of its handlers, so that what was learnt of it on one page is used only where the
 * same code runs.
 * @typedef {object} Control
 * @property {Gesture} gesture
 * @property {string} locator
 * @property {string} kind shared by those that differ only in their text and values
 * @property {string} label
 * @property {string} [value]
 * @property {number} [signature]
 * @property {number} [family]
 * @property {boolean} [delegated]
 * @property {string} [href]
 */

/**
 * @typedef {object} Handlers
 * @property {string} source
 * @property {number} exact a hash of it
 * @property {number} code the same without the values in it, or 0 if they are an ancestor's
 */

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {((key: K) => V) & {forget: () => void}} the same, computed once for each key until it is forgotten
 */
function remembered(compute) {
  /** @type {Map<K, V>} */
  const known = new Map();
  const get = (/** @type {K} */ key) => known.get(key) ?? /** @type {V} */ (known.set(key, compute(key)).get(key));
  return Object.assign(get, { forget: () => known.clear() });
}

// Each gesture of each listener looks at the same elements, and a table's rows have the same handlers.
const shapeNow = remembered(shapeOf);
const belowNow = remembered((/** @type {ParentNode} */ root) => elementsBelow(root));
const namesOf = remembered(namesIn);
const handlersOf = remembered((/** @type {string} */ source) => ({
  source,
  exact: hashOf(source),
  code: hashOf(source.replace(/\d+|'[^']*'|"[^"]*"/g, '')),
}));

/** Of the elements that only an ancestor listens to, this many of a kind are tried before the rest. */
const SAMPLE = 2;
const MAX_OF_A_KIND = 2000;
const TEXT_FIELD = 'input:not([type]),input[type=text],input[type=search]';
export const DISABLED = ':disabled,[aria-disabled=true]';
/**
 * After "a" and a word. The first are common, and far apart, since typing goes on only if they load different things.
 */
const LETTERS = 'smcptbdefghijklnoqruvwxyz0123456789';

/** A canvas paints its own buttons, so it is clicked all over. These are hundredths of its width and height. */
const SPOTS = [15, 50, 85].flatMap((y) => [12, 37, 63, 88].map((x) => `${x},${y}`));

export const controls = {
  /**
   * @type {Map<string, {sample: Element[], held: (() => void)[], proven: boolean}>} Those of delegated listeners, by
   * kind.
   */
  kinds: new Map(),
  /** @type {Control[]} Those that Go has not been told of. */
  fresh: [],
};

/**
 * @param {Element} field
 * @returns {string[]} each letter and digit if it may be a search box, and a word of the page, since many wait for a
 *   few letters
 */
function textsFor(field) {
  const about = `${field.outerHTML} ${field.closest('form')?.getAttribute('action') ?? ''}`;
  const searches = /search|query|find|filter|lookup|suggest|auto-?complete(?!="off)|such|["'](q|s)["']/i.test(about);
  if (!searches && field.closest('form')) return [];
  const text = document.querySelector('h1')?.textContent || document.title;
  return ['a', text.match(/[a-z]{4,}/i)?.[0] ?? 'index', ...LETTERS];
}

/**
 * @param {Element} element
 * @param {Gesture} gesture
 * @param {string} source of the handlers
 * @returns {(string | undefined)[]} what to try: each option of a menu, each text in a field, each direction
 */
function valuesFor(element, gesture, source) {
  const isMenu = element instanceof HTMLSelectElement;
  switch (gesture) {
    case 'change':
    case 'type':
      if (isMenu) return real.arrayFrom(element.options, (option) => String(option.index));
      if (gesture === 'type') return element.matches(TEXT_FIELD) ? textsFor(element) : [];
      return element.matches('input[type=checkbox],input[type=radio]') ? [undefined] : [];
    case 'submit':
      return element.matches(TEXT_FIELD) ? textsFor(element) : [];
    case 'key':
      if (element.matches('input,textarea,select,a,button,[contenteditable]')) return [];
      return [...DIRECTIONS, ...shortcutsIn(source)];
    case 'click':
      return element instanceof HTMLCanvasElement ? [undefined, ...SPOTS] : [undefined];
    case 'drag':
      return element.matches('[draggable=true]') || /grab|move/.test(getComputedStyle(element).cursor)
        ? DIRECTIONS
        : [];
    default:
      return [undefined];
  }
}

/** @type {(address: string) => string} */
const pageOf = (address) => address.split('#')[0];

/**
 * @param {Element} element
 * @param {Gesture} gesture
 * @param {string} kind
 * @param {Handlers} handlers
 */
function addControl(element, gesture, kind, { source, exact, code }) {
  const { host } = /** @type {ShadowRoot} */ (element.getRootNode());
  if (host && isPlayer(host) && element.localName !== 'canvas') return;
  const values = element.matches(DISABLED) ? [] : valuesFor(element, gesture, source);
  if (!values.length) return;
  const [locator, label] = [locate(element), labelOf(element)];
  const href = element instanceof HTMLAnchorElement && element.href.startsWith('http') ? element.href : '';
  // Classes and styles say what state a control is in, not which one it is.
  const data = [element, element.parentElement]
    .flatMap((e) => real.arrayFrom(e?.attributes ?? []))
    .filter((a) => !/^(class|style|aria-|tabindex)/.test(a.name))
    .map((a) => a.value.slice(0, 300))
    .join();
  // A link to another page is the same wherever it stands.
  const identity = href && pageOf(href) !== pageOf(document.URL) ? pageOf(href) : `${locator} ${data}`;
  for (const value of values) {
    let choice = element instanceof HTMLSelectElement ? element.options[Number(value)]?.value : value;
    if (element.matches(TEXT_FIELD) && Number(value?.length) > 1) choice = 'a word';
    const shortcut = gesture === 'key' && !DIRECTIONS.includes(value ?? '') ? value : '';
    const signature = hashOf(`${gesture} ${exact} ${identity} ${choice}`);
    const family = hashOf(`${kind} ${code || exact} ${shortcut}`);
    controls.fresh.push({ gesture, locator, kind, label, value, signature, family, delegated: !code, href });
  }
}

/**
 * Offers the elements that a listener on an ancestor may be meant for.
 * @param {Iterable<Element>} elements
 * @param {Gesture} gesture
 * @param {string} source of the handlers
 */
function addDelegated(elements, gesture, source) {
  const words = namesOf(source);
  const handlers = { ...handlersOf(source), code: 0 };
  /** @type {Map<string, boolean>} */
  const likely = new Map();
  const needsField = /change|type|submit/.test(gesture);
  for (const element of elements) {
    if (needsField && element.localName !== 'input' && element.localName !== 'select') continue;
    const shape = shapeNow(element);
    const place = `${element.parentElement?.localName} ${shape}`;
    if (!likely.has(place)) likely.set(place, isLikelyTarget(element, words));
    if (!likely.get(place) && !words.has(element.id)) continue;
    const kind = `${gesture} ${hashOf(shape + (words.has(element.id) ? element.id : ''))}`;
    const members = controls.kinds.get(kind) ?? { sample: [], held: [], proven: false };
    controls.kinds.set(kind, members);
    const add = () => element.isConnected && addControl(element, gesture, kind, handlers);
    // A redraw may take the sample away before it is tried, as a pager does with rows. What it brings is then sampled
    // anew.
    members.sample = members.sample.filter((member) => member.isConnected);
    const isSampled = !members.proven && members.sample.length < SAMPLE;
    if (isSampled) members.sample.push(element);
    if (members.proven || isSampled) add();
    else if (members.held.length < MAX_OF_A_KIND) members.held.push(add);
  }
}

/** @param {string} kind one of whose members did something, so that the others are worth trying */
export function releaseKind(kind) {
  const members = controls.kinds.get(kind) ?? { sample: [], held: [], proven: true };
  controls.kinds.set(kind, members);
  members.proven = true;
  for (const add of members.held.splice(0)) add();
}

/**
 * @param {EventTarget} target
 * @param {Element[] | undefined} below only these, which are new; otherwise the target and all below it
 */
function addControlsOf(target, below) {
  const root = target instanceof Element || target instanceof ShadowRoot ? target : document.body;
  for (const gesture of listeners.get(target)?.keys() ?? []) {
    if (!root || gesture === 'scroll' || gesture === 'route') continue;
    const source = handlerSource(target, gesture);
    // Some pages load their scripts only once the mouse has moved.
    const own = target instanceof Element ? target : /key|^hover/.test(gesture) && document.body;
    if (!below && own) {
      const shape = own === document.body ? 'body' : shapeNow(own); // whose classes may be each page's own
      addControl(own, gesture, `${gesture} ${hashOf(shape)}`, handlersOf(source));
    }
    const isContainer = root.childElementCount > 0 && !(root instanceof Element && root.matches('a,button,select'));
    if (isContainer && !/unhover|focus|key|drag/.test(gesture)) addDelegated(below ?? belowNow(root), gesture, source);
  }
}

/** @param {Element} root below which links to hash routes are looked for */
function addRoutes(root) {
  if (![window, document.body].some((target) => listeners.get(target)?.has('route'))) return;
  for (const link of [root, ...root.querySelectorAll('a[href*="#"]')]) {
    if (!(link instanceof HTMLAnchorElement) || link.hash.length < 2 || link.pathname !== ownPath()) continue;
    if (document.getElementById(link.hash.slice(1)) || document.getElementsByName(link.hash.slice(1)).length) continue;
    const [signature, family] = [hashOf(`route ${link.pathname}${link.hash}`), hashOf('route')];
    const locator = locate(document.documentElement);
    const { hash: value, href } = link;
    controls.fresh.push({
      gesture: 'route',
      locator,
      kind: 'route',
      label: labelOf(link),
      value,
      signature,
      family,
      href,
    });
  }
}

/** @returns {string} the path that the page believes it has, which in the copy is not its real one */
const ownPath = () => new URL(document.URL).pathname;

/** Offers the controls that have appeared, or come back, since the last call. */
export function findControls() {
  const first = activity.observed !== document;
  observeDocument();
  noteMutations(mutations.takeRecords());
  const added = /** @type {Element[]} */ (first ? [document.documentElement] : real.arrayFrom(activity.added)).filter(
    (node) => node?.isConnected && !activity.added.has(/** @type {Node} */ (node.parentNode)),
  );
  activity.added.clear();
  /** @type {Map<EventTarget, Element[]>} */
  const newBelow = new Map();
  for (const root of added) {
    noteInlineHandlers(root);
    addRoutes(root);
    if (first) continue;
    const elements = [root, ...elementsBelow(root)];
    for (const element of elements) if (listeners.has(element)) newlyListening.add(element);
    /** @type {EventTarget[]} */
    const ancestors = [window];
    for (let node = root.parentNode; node; node = node.parentNode ?? /** @type {any} */ (node).host)
      ancestors.push(node);
    for (const target of ancestors)
      if (listeners.has(target)) newBelow.set(target, (newBelow.get(target) ?? []).concat(elements));
  }
  for (const target of newlyListening) {
    if (target instanceof Node && !target.isConnected) continue;
    newlyListening.delete(target);
    addControlsOf(target, undefined);
  }
  for (const [target, elements] of newBelow) addControlsOf(target, elements);
  shapeNow.forget();
  belowNow.forget();
}

/** @param {string[]} addresses to each of which one link is offered, whoever listens to it */
export function offerLinks(addresses) {
  const plain = (/** @type {string} */ address) => attempt(() => decodeURI(pageOf(address))) ?? address;
  const wanted = new Set(addresses.map(plain));
  for (const link of wanted.size ? document.querySelectorAll('a[href]') : []) {
    if (!(link instanceof HTMLAnchorElement) || !wanted.delete(plain(link.href))) continue;
    addControl(link, 'click', `click ${hashOf(shapeOf(link))}`, { source: '', exact: 0, code: hashOf(link.href) });
  }
}

/**
 * @param {boolean} onlyPassive
 * @returns {{f: number, s: number[]}[]} the signatures of each family, as crawl.Offer has them
 */
export function offered(onlyPassive) {
  findControls();
  /** @type {Map<number, Set<number>>} */
  const families = new Map();
  for (const { gesture, family = 0, signature = 0 } of controls.fresh.splice(0)) {
    if (onlyPassive && !/hover|focus/.test(gesture)) continue;
    families.set(family, (families.get(family) ?? new Set()).add(signature));
  }
  return real.arrayFrom(families, ([f, signatures]) => ({ f, s: real.arrayFrom(signatures) }));
}
