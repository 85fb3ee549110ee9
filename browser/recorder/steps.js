// Tells Go what a person does, as controls that the agent can use again.

import { describe, elementsBelow, elementsLike, hashOf, labelOf, shapeOf } from '../agent/names.js';
import { badge, tell } from './badge.js';

const SECRET_FIELD =
  'input[type=password i],[autocomplete*=password i],[autocomplete*=one-time-code i],[autocomplete*=cc- i]';
/** @type {Record<string, string>} The keys that work controls, by the names that the agent knows. */
const KEYS = {
  Enter: 'Enter',
  Escape: 'Escape',
  ArrowLeft: 'Left',
  ArrowRight: 'Right',
  ArrowUp: 'Up',
  ArrowDown: 'Down',
};

/** An app may take its form away just before it sends the password. That request must reach Go first. */
const FORM_GONE_DELAY = 150;

/**
 * @type {Map<HTMLInputElement, string>} A name for each field that has held a password, even if it now shows it as
 * text.
 */
const secretFields = new Map();
let holdsSecret = false;
/** @type {Element | undefined} */
let pointedAt;
/** @type {WeakMap<Node, Element>} What the mouse was on when a node was added. A menu may exist only after a hover. */
const broughtBy = new WeakMap();

/**
 * @param {string} gesture
 * @param {Element} element
 * @param {string} [value]
 */
function tellStep(gesture, element, value) {
  const description = hashOf(describe(element)).toString(36);
  const n = elementsLike(element.localName, description).indexOf(element);
  const [locator, kind] = [`${description}/${n}/${element.localName}`, `${gesture} ${hashOf(shapeOf(element))}`];
  if (n >= 0) tell({ step: { gesture, locator, kind, label: labelOf(element), value } });
}

/** Looks at every field, since a password manager fills them with no keystroke. */
function tellSecrets() {
  for (const element of elementsBelow(document)) {
    if (element instanceof HTMLInputElement && element.matches(SECRET_FIELD) && !secretFields.has(element)) {
      secretFields.set(element, `${element.name || element.id} ${Math.random()}`);
    }
  }
  const filled = [...secretFields].filter(([element]) => element.isConnected && element.value);
  for (const [{ value }, field] of filled) tell({ secret: { field, value } });
  if (holdsSecret && !filled.length) tell({ secret: {} });
  holdsSecret = filled.length > 0;
}

/** @param {Element} element */
function tellHoverFor(element) {
  for (let node = /** @type {Node | null} */ (element); node; node = node.parentNode) {
    const cause = broughtBy.get(node);
    if (broughtBy.delete(node) && cause?.isConnected) return tellStep('hover', cause);
  }
  return undefined;
}

/** @type {Record<string, (element: Element, event: any) => unknown>} */
const HANDLERS = {
  click(element) {
    const { control } = element.closest('label') ?? {};
    if (element.closest('select') || (control && control !== element)) return; // an event for the control follows
    tellHoverFor(element);
    tellStep('click', element);
  },
  dblclick: (element) => tellStep('dblclick', element),
  contextmenu: (element) => tellStep('contextmenu', element),
  input(element) {
    if (element instanceof HTMLSelectElement) tellStep('change', element, String(element.selectedIndex));
    const isText =
      element instanceof HTMLTextAreaElement ||
      (element instanceof HTMLInputElement && !/checkbox|radio|file/.test(element.type));
    if (isText) tellStep('type', element, element.value);
  },
  keydown(element, { key }) {
    const isOwnKey =
      key === 'Enter'
        ? element.matches('a,button,summary,textarea')
        : key !== 'Escape' && element.matches('textarea,select');
    if (KEYS[key] && !isOwnKey) tellStep('key', element, KEYS[key]);
  },
};

/** @param {Event} event */
function onAction(event) {
  const [element] = event.composedPath();
  if (!event.isTrusted || !(element instanceof Element) || element === badge) return;
  pointedAt = undefined;
  tellSecrets();
  if (!holdsSecret) HANDLERS[event.type](element, event);
}

/** @param {Event} event */
function onPointing(event) {
  pointedAt = /** @type {Element} */ (event.composedPath()[0]);
}

/** Adds our listeners. It is called again and again, since document.open() removes them. */
function listen() {
  for (const type of Object.keys(HANDLERS)) addEventListener(type, onAction, true);
  addEventListener('mouseover', onPointing, true);
  addEventListener('submit', tellSecrets, true);
}

listen();
new MutationObserver((records) => {
  listen();
  if (holdsSecret && ![...secretFields.keys()].some((field) => field.isConnected))
    setTimeout(tellSecrets, FORM_GONE_DELAY);
  for (const node of pointedAt ? records.flatMap((record) => [...record.addedNodes]) : []) {
    broughtBy.set(node, /** @type {any} */ (pointedAt));
  }
}).observe(document, { childList: true, subtree: true });
