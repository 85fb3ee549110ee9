// Gives stand-ins to the code that a page makes or loads as it runs. rewrite/standin.go does the same for files, and
// explains it.

import { chainOf, endOfExpression, isAssigned, isRead } from './syntax.js';
import { Program } from './tokens.js';

/**
 * @typedef {{start: number, end: number, text: string, specifier?: string}} Edit
 * @typedef {{imports: string[], link: (map?: (specifier: string) => string) => string}} Compiled
 */

const OWNED = ' location postMessage eval ';
const PARTS = ' href origin protocol host hostname port pathname search ';
const GLOBALS = ' window self globalThis document top parent ';
const WORTH_READING = /location|postMessage|eval|import|from|href|origin|protocol|host|port|pathname|search|\w\[/;

/** @type {(text: string) => string} Marks inserted text with its length. */
const marked = (text) => `/*sk${text.length}*/${text}`;

/**
 * @param {string} code
 * @returns {string} as the site wrote it
 */
export function restoreCode(code) {
  if (!code.includes('/*sk')) return code;
  const [first, ...rest] = code.split(/\/\*sk(?=\d+\*\/)/);
  const tails = rest.map((piece) => piece.slice(piece.indexOf('/') + 1 + parseInt(piece, 10)));
  return (first + tails.join('')).replace(/__sk(\.code|\.assign)?\(|__sk\.(?=import\s*\()/g, '');
}

class Editor {
  /**
   * @param {string} source
   * @param {string} base the script for its address
   */
  constructor(source, base) {
    this.p = new Program(source);
    this.base = base;
    /** @type {Edit[]} */
    this.edits = [];
    /** @type {Set<string>} */
    this.wrapped = new Set();
    for (let i = 0; i < this.p.tokens.length; i++) this.visit(i);
    this.edits.sort((a, b) => a.start - b.start);
  }

  /** @type {(i: number) => number} */
  end = (i) => this.p.tokens[i].start + this.p.word(i).length;

  /**
   * @param {number} first
   * @param {number} last
   * @param {string} opening
   * @param {string} closing
   */
  wrap(first, last, opening, closing) {
    const key = `${first} ${last} ${closing}`;
    if (last < first || this.wrapped.has(key)) return;
    this.wrapped.add(key);
    const { start } = this.p.tokens[first];
    const gap = this.p.tokens[first - 1]?.kind === 'name' && this.end(first - 1) === start ? ' ' : '';
    this.edits.push(
      { start, end: start, text: gap + opening },
      { start: this.end(last), end: this.end(last), text: marked(closing) },
    );
  }

  /**
   * @param {number} access the dot or bracket after an object
   * @param {string} closing
   */
  wrapOwner(access, closing) {
    const chain = chainOf(this.p, access - 1);
    const goesOn = { '.': '?', '[': '?.' }[this.p.word(access)] ?? '';
    if (chain) this.wrap(chain.first, access - 1, '__sk(', closing + (chain.isOptional ? goesOn : ''));
  }

  /** @param {number} i */
  visit(i) {
    const { p } = this;
    const { kind, text, within } = p.tokens[i];
    const isLocation = (kind === 'string' ? text.slice(1, -1) : text) === 'location';
    const afterPattern = (p.tokens[within]?.partner ?? -2) + 1;
    if (kind === 'string' && p.isOneOf(i - 1, ' import from ') && !p.isMember(i - 1)) {
      this.edits.push({
        start: p.tokens[i].start,
        end: this.end(i),
        text,
        specifier: text.slice(1, -1).replace(/\\\//g, '/'),
      });
    } else if (kind !== 'name' && !isLocation) {
      // Nothing else can name a location.
    } else if (p.isMember(i)) {
      if (p.isOneOf(i, OWNED)) this.wrapOwner(i - 1, ')');
      else if (p.isOneOf(i, PARTS) && !p.isOneOf(i - 2, ' location this ')) this.wrapOwner(i - 1, ',1)');
    } else if (p.word(within) === '{' && p.isOneOf(i - 1, ' { , ') && p.word(afterPattern) === '=') {
      const closing = isLocation ? ')' : p.isOneOf(i, PARTS) && ',1)';
      if (closing) this.wrap(afterPattern + 1, endOfExpression(p, afterPattern + 1), '__sk(', closing);
    } else if (kind === 'string') {
      if (p.word(i - 1) !== '[' || p.word(i + 1) !== ']') return;
      if (p.word(i - 2) === '?.') this.wrapOwner(i - 2, ')');
      else if (p.endsValue(i - 2)) this.wrapOwner(i - 1, ')');
    } else {
      this.visitName(i);
    }
  }

  /** @param {number} i a name that is no member */
  visitName(i) {
    const { p } = this;
    const [word, closer] = [p.word(i), p.tokens[i + 1]?.partner ?? -1];
    const isCall = p.word(i + 1) === '(' && closer > i && p.word(closer + 1) !== '{';
    if (word === 'import' && isCall) {
      const [{ start }, end] = [p.tokens[i], this.end(i + 1)];
      this.edits.push({ start, end: start, text: '__sk.' }, { start: end, end, text: marked(`${this.base},`) });
    } else if (word === 'import' && p.word(i + 2) === 'meta') {
      this.edits.push({ start: p.tokens[i].start, end: this.end(i + 2), text: `__sk.meta(${this.base})` });
    } else if (word === 'eval' && isCall) {
      this.wrap(i + 2, closer - 1, '__sk.code(', ')');
    } else if (p.isOneOf(i, ' location eval ') && isRead(p, i, i)) {
      this.wrap(i, i, '__sk(', ')');
    } else if (word === 'location' && isAssigned(p, i)) {
      this.wrap(i, i, '__sk.assign(', ',function(v){location=v}).to');
    } else if (p.isOneOf(i, GLOBALS) && p.word(i + 1) === '[' && closer > i && isRead(p, i, closer)) {
      const isPlainKey = closer === i + 3 && p.tokens[i + 2].kind !== 'name';
      if (!isPlainKey) this.wrap(i, closer, '__sk(', ',1)');
    }
  }
}

/**
 * @param {string} source
 * @param {string} [address] of its file; without one, its imports are relative to the page
 * @returns {Compiled}
 */
export function compile(source, address) {
  const code = restoreCode(source);
  const { edits } = WORTH_READING.test(code)
    ? new Editor(code, address ? JSON.stringify(address) : '""')
    : { edits: [] };
  return {
    imports: edits.flatMap((edit) => edit.specifier ?? []),
    link(map) {
      let [linked, done] = ['', 0];
      for (const { start, end, text, specifier } of edits) {
        linked += code.slice(done, start) + (map && specifier !== undefined ? JSON.stringify(map(specifier)) : text);
        done = end;
      }
      return linked + code.slice(done);
    },
  };
}

/** @type {(code: any) => any} Leaves what is no string as it is, as eval does. */
export const mapCode = (code) => (typeof code === 'string' ? compile(code).link() : code);
