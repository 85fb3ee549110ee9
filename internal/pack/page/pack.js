// The files of a copy, inside one HTML file. Package pack writes what is read here.

import { inflate } from './inflate.js';

/**
 * @typedef {object} Entry
 * @property {string} path
 * @property {string} type with its charset
 * @property {number} block the data block that holds it
 * @property {number} [size] of the block once unpacked, if it is compressed
 * @property {number} [base] the entry from whose content this one is made, if the block holds only the differences
 * @property {boolean} [refers] whether it has marks for other entries
 */

/** The field of the query that says which file is shown. It comes first. */
const FIELD = '?sitekeep-file=';
const MARK = /sitekeep-(link|file):(\d+);/g;
// A page may replace these.
const [{ createObjectURL }, decodeBase64, { Blob, Map, TextDecoder, Uint8Array, URL }] = [window.URL, atob, window];

/** @type {(text: string) => Uint8Array<ArrayBuffer>} */
function fromBase64(text) {
  if ('fromBase64' in Uint8Array) return /** @type {any} */ (Uint8Array).fromBase64(text);
  const letters = decodeBase64(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/**
 * @param {Uint8Array} base
 * @param {Uint8Array} delta as delta.go describes it
 * @returns {Uint8Array<ArrayBuffer>}
 */
function patched(base, delta) {
  let at = 0;
  const number = () => {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) value += ((byte = delta[at++]) & 127) * scale;
    return value;
  };
  const out = new Uint8Array(number());
  for (let size = 0; size < out.length;) {
    const [own, from, shared] = [number(), number(), number()];
    out.set(delta.subarray(at, (at += own)), size);
    out.set(base.subarray(from, from + shared), size + own);
    size += own + shared;
  }
  return out;
}

/** @type {(entry: Entry | undefined) => boolean} */
export const isPage = (entry) => /^(text\/html|application\/xhtml)/.test(entry?.type ?? '');

export class Pack {
  /** Where the runtime takes the copy to lie. Nothing is there, so what the pack lacks fails to load. */
  root = 'file:///sitekeep/';
  /** The address of the HTML file. */
  shell = location.href.replace(/[?#].*/, '');
  /** @type {Map<Entry, string>} */
  blobs = new Map();

  /** @param {Text[]} blocks of which the last is the list of entries, after its size */
  constructor(blocks) {
    this.blocks = blocks;
    const [size, list] = blocks[blocks.length - 1].data.split(' ');
    /** @type {Entry[]} */
    this.entries = JSON.parse(new TextDecoder().decode(inflate(fromBase64(list), Number(size))));
    /** @type {Map<string, Entry>} */
    this.byPath = new Map(this.entries.map((entry) => [entry.path, entry]));
  }

  /** @type {(entry: Entry) => Uint8Array<ArrayBuffer>} */
  bytes({ block, size, base }) {
    const stored = fromBase64(this.blocks[block]?.data ?? '');
    const content = size ? inflate(stored, size) : stored;
    return base === undefined ? content : patched(this.bytes(this.entries[base]), content);
  }

  /** @type {(entry: Entry) => string} Text with no charset of its own has that of the page. */
  typeOf({ type }) {
    const ofPage = /;charset=.*/.exec(this.entryAt(location.href)?.type ?? '')?.[0] ?? '';
    return /^text\/[^;]*$/.test(type) ? type + ofPage : type;
  }

  /** @type {(entry: Entry) => string} Gives its content with addresses in place of its marks. */
  text(entry) {
    const text = new TextDecoder(this.typeOf(entry).split('charset=')[1]).decode(this.bytes(entry));
    return text.replace(MARK, (mark, kind, number) => {
      const target = this.entries[number];
      if (!target || !entry.refers) return mark;
      return kind === 'link' ? this.pageAddress(target) : this.blobAddress(target);
    });
  }

  /** @type {(entry: Entry) => string} Gives a page as HTML, which is all that can be written into a window. */
  markup(entry) {
    if (entry.type.startsWith('text/html')) return this.text(entry);
    const page = new DOMParser().parseFromString(this.text(entry), 'application/xhtml+xml');
    return `<!doctype html>${document.implementation.createHTMLDocument().adoptNode(page.documentElement).outerHTML}`;
  }

  /** @type {(entry: Entry) => string} */
  blobAddress(entry) {
    if (!this.blobs.has(entry)) {
      this.blobs.set(entry, 'data:,'); // for a style sheet that imports itself
      const [content, type] = entry.refers
        ? [this.text(entry), entry.type.replace(/(;charset=.*)?$/, ';charset=utf-8')]
        : [this.bytes(entry), this.typeOf(entry)];
      this.blobs.set(entry, createObjectURL(new Blob([content], { type })));
    }
    return this.blobs.get(entry) ?? '';
  }

  /** @type {(entry: Entry) => string} */
  pageAddress({ path }) {
    const escaped = encodeURIComponent(path).replace(/%2F/g, '/');
    return this.shell + FIELD + escaped.replace(/['()]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
  }

  /**
   * @param {string} reference from the top of the copy, with any query and fragment
   * @param {boolean} [isLink] whether a window is to go there
   * @returns {string} its real address
   */
  locate(reference, isLink) {
    const url = new URL(this.root + reference);
    const entry = this.byPath.get(decodeURIComponent(url.pathname).slice('/sitekeep/'.length));
    if (!entry) return url.href;
    if (!isLink && !isPage(entry)) return this.blobAddress(entry) + url.hash;
    return this.pageAddress(entry) + url.search.replace('?', '&') + url.hash;
  }

  /** @type {(address: string) => Entry | undefined} Gives what a real address shows. */
  entryAt(address) {
    const isOurs = address.startsWith(this.shell + FIELD);
    return isOurs ? this.byPath.get(new URL(address).searchParams.get(FIELD.slice(1, -1)) ?? '') : undefined;
  }

  /** @type {(reference: string, isLink?: boolean) => string} Is locate for a reference from this window's page. */
  resolve(reference, isLink) {
    const folder = (this.entryAt(location.href)?.path ?? '').split('/').slice(0, -1).map(encodeURIComponent);
    return this.locate([...folder, reference].join('/'), isLink);
  }

  /** @type {(search: string) => string} Gives the query that a page would have in a folder. */
  ownQuery = (search) => (search.startsWith(FIELD) ? search.replace(/^[^&]*/, '').replace('&', '?') : search);

  /** @type {(address: string, query: string) => string} Is the inverse, for the page at a real address. */
  withQuery = (address, query) => address.replace(/[&#].*/, '') + query.replace('?', '&');
}
