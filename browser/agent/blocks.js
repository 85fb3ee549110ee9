// Says what text a picture shows where, so that a difference can be put into words.

import { agent } from './main.js';
import { covered } from './still.js';

/** @typedef {{element: string, text: string, box: number[], outOfView?: boolean}} Block */

const MAX_BLOCKS = 20000;

/**
 * @param {Element} element
 * @returns {string} such as "main > p.lead", without the IDs and classes that libraries number
 */
export function shortName(element) {
  const part = (/** @type {Element} */ e) => {
    const name = [`#${e.id}`, `.${e.classList[0] ?? ''}`].find((candidate) => /^.[a-z][a-z_-]*$/i.test(candidate));
    return e.localName + (name ?? '');
  };
  const { parentElement: parent } = element;
  return parent && !parent.matches('html,body') ? `${part(parent)} > ${part(element)}` : part(element);
}

/**
 * @param {Element} element
 * @param {DOMRect} box
 * @returns {'shown' | 'scrolled away' | 'clipped'}
 */
function exposureOf(element, box) {
  const view = /** @type {Window} */ (element.ownerDocument.defaultView);
  for (
    let inner = element, outer = element.parentElement;
    outer && !outer.matches('html,body');
    inner = outer, outer = outer.parentElement
  ) {
    if (view.getComputedStyle(inner).position === 'fixed') break;
    const { overflowX, overflowY } = view.getComputedStyle(outer);
    const edge = overflowX === 'visible' && overflowY === 'visible' ? undefined : outer.getBoundingClientRect();
    if (!edge || (box.bottom > edge.top && box.top < edge.bottom && box.right > edge.left && box.left < edge.right))
      continue;
    return edge.width && edge.height && /auto|scroll/.test(overflowX + overflowY) ? 'scrolled away' : 'clipped';
  }
  return 'shown';
}

/**
 * @param {Document} page
 * @returns {Map<Element, string>} the text of each element that is not part of a line
 */
function textsOf(page) {
  const texts = new Map();
  /** @type {(node: Node, block: Element) => void} */
  const walk = (node, block) => {
    if (node.nodeType === node.TEXT_NODE) texts.set(block, (texts.get(block) ?? '') + node.nodeValue);
    if (node.nodeType !== node.ELEMENT_NODE) return;
    const element = /** @type {any} */ (node);
    const { display, visibility, opacity } = /** @type {Window} */ (page.defaultView).getComputedStyle(element);
    if (display === 'none' || opacity === '0' || covered.some((selector) => element.matches(selector))) return;
    const isReplaced = element.matches('img,svg,canvas,video,input,select,textarea,iframe,frame');
    if (isReplaced && visibility === 'visible') {
      texts.set(
        element,
        element.matches('input:not([type=password],[type=checkbox],[type=radio]),textarea,select')
          ? element.value || (element.placeholder ?? '')
          : '',
      );
    }
    if (element.localName === 'br') texts.set(block, `${texts.get(block) ?? ''} `);
    const children = element.assignedNodes?.().length
      ? element.assignedNodes()
      : (element.shadowRoot ?? element).childNodes;
    const isShut = element.localName === 'details' && !element.open;
    for (const child of isReplaced ? [] : children) {
      const isShown = isShut
        ? child.localName === 'summary'
        : visibility === 'visible' || child.nodeType !== node.TEXT_NODE;
      if (isShown) walk(child, display === 'inline' || display === 'contents' ? block : element);
    }
  };
  if (page.body) walk(page.body, page.body);
  return texts;
}

/**
 * @param {Document} page
 * @param {number} x of its window's corner in the picture
 * @param {number} y
 * @returns {Block[]} in the document's order, with those of its own site's frames
 */
function blocksOf(page, x, y) {
  /** @type {Block[]} */
  const blocks = [];
  for (const [element, written] of textsOf(page)) {
    const text = written.replace(/\s+/g, ' ').trim();
    const box =
      text || !element.childElementCount || element.localName === 'svg' ? element.getBoundingClientRect() : undefined;
    if (!box?.width || !box.height || x + box.right <= 0 || y + box.bottom <= 0 || blocks.length >= MAX_BLOCKS)
      continue;
    const exposure = exposureOf(element, box);
    if (exposure === 'clipped') continue;
    const place = [x + box.left, y + box.top, box.width, box.height].map(Math.round);
    blocks.push({ element: shortName(element), text, box: place, outOfView: exposure !== 'shown' || undefined });
    const inner = /** @type {any} */ (element).contentDocument;
    for (const block of inner ? blocksOf(inner, x + box.left, y + box.top) : []) blocks.push(block);
  }
  return blocks;
}

Object.assign(agent, { blocks: () => blocksOf(document, scrollX, scrollY) });
