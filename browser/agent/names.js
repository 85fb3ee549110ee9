// Describes an element by its role, label and place. The recorder shares this file, which needs no other.

/** @type {(element: Element) => boolean} The Flash player's own menus and dialogs are no part of the site. */
export const isPlayer = (element) => element.localName.startsWith('ruffle-');

/**
 * @param {ParentNode} root
 * @param {Element[]} [found]
 * @returns {Element[]} the elements below it, in open shadow trees too
 */
export function elementsBelow(root, found = []) {
  const all = root.querySelectorAll('*');
  for (let i = 0; i < all.length; i++) {
    const element = all[i];
    found.push(element);
    if (isPlayer(element)) found.push(...(element.shadowRoot?.querySelectorAll('canvas') ?? []));
    else if (element.shadowRoot) elementsBelow(element.shadowRoot, found);
  }
  return found;
}

/**
 * @param {string} text
 * @returns {number} its FNV-1a hash
 */
export function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

/**
 * @param {Element} element
 * @returns {string} what elements of one kind have in common
 */
export function shapeOf(element) {
  const link = element.getAttribute('href')?.startsWith('#') ? '#' : '';
  const attributes = element.getAttributeNames().sort().join();
  return `${element.tagName}${link}.${element.getAttribute('class') ?? ''}[${attributes}]`.replace(/\d+/g, '');
}

/**
 * @param {Element} element
 * @returns {string}
 */
export function labelOf(element) {
  const isSmall = element.childElementCount < 20 && !element.matches('html,body,select');
  const text =
    (isSmall && element.textContent?.trim().slice(0, 400)) ||
    ['aria-label', 'title', 'alt', 'placeholder', 'value', 'name']
      .map((name) => element.getAttribute(name))
      .find(Boolean);
  return (text ?? '').replace(/\s+/g, ' ').slice(0, 80);
}

/**
 * @param {Element} element
 * @returns {string} with no ID in it, since libraries number those as they draw
 */
export function describe(element) {
  let place = `${window === top ? '' : window.name.replace(/\d+/g, '') || 'frame'} ${element.getAttribute('role')}`;
  for (let node = /** @type {Element | null} */ (element), n = 0; node && n < 4; node = node.parentElement, n++) {
    place += ` ${node.localName}`;
  }
  if (element.matches('input,select'))
    return `${place} ${element.getAttribute('name')} ${element.getAttribute('type')}`;
  // its text is that of its contents
  if (element.childElementCount > 3) return `${place} ${element.classList[0]?.replace(/\d+/g, '')}`;
  const label = labelOf(element) || element.classList[0]?.replace(/\d+/g, '');
  // What tells one "more" button from the next is the text beside it.
  const row = element.closest('tr,li');
  const beside = row && row.childElementCount < 12 ? row.textContent?.trim().slice(0, 40) : '';
  return `${place} ${label} ${element.getAttribute('href')} ${beside}`;
}

/**
 * @param {string} tag
 * @param {string} description as hashed
 * @returns {Element[]} those that have it now, in the document's order
 */
export function elementsLike(tag, description) {
  return elementsBelow(document).filter(
    (element) => element.localName === tag && hashOf(describe(element)).toString(36) === description,
  );
}
