// Splits a script into tokens, as rewrite/token.go does.

/**
 * @typedef {object} Token
 * @property {'name' | 'string' | 'literal' | 'sign'} kind
 * @property {string} text
 * @property {number} start
 * @property {number} partner for a bracket, the index of the other one, or -1
 * @property {number} within the index of the innermost open bracket, or -1
 */

const GAP = /(?:\s+|(?:\/\/|^#!|<!--|^\s*-->).*|\/\*[^]*?(?:\*\/|$(?![^])))*/my;
/** @type {[Token['kind'], RegExp][]} */
const PATTERNS = [
  // oxlint-disable-next-line no-control-regex -- all but ASCII
  ['name', /#?(?:[a-z_$\\]|[^\0-\x7f\s])(?:[\w$\\]|[^\0-\x7f\s])*/iy],
  ['literal', /\.?\d(?:\d*\.)?(?:e[+-]|\w)*/iy],
  ['string', /"(?:[^"\\\n]+|\\\r?[^])*?"|'(?:[^'\\\n]+|\\\r?[^])*?'/y],
  ['sign', /\.\.\.|\?\.(?!\d)|=>|\+\+|--|[=!]==?|(?:<<|>>>?|\*\*|&&|\|\||\?\?|[-+*/%&|^<>])=?|[^]/y],
];
const REGEXP = /\/(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+\/\w*/y;
const TEMPLATE = /[`}](?:[^`\\$]|\\[^]|\$(?!\{))*(?:`|\$\{)/y;
const KEYWORDS = new Set(
  (
    'await break case catch class const continue debugger default delete do else export extends finally for ' +
    'function if import in instanceof let new return switch throw try typeof var void while with yield'
  ).split(' '),
);

export class Program {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
    /** @type {Token[]} */
    this.tokens = [];
    /** @type {number[]} For each open template, the bracket that it lies within. */
    const templates = [];
    let open = -1;
    for (let at = this.read(GAP, 0).length; at < source.length; at += this.read(GAP, at).length) {
      const resumes = source[at] === '}' && templates.length > 0 && templates[templates.length - 1] === open;
      if (resumes) templates.pop();
      const token = { ...this.next(at, resumes), start: at, partner: -1, within: open };
      if (token.text.endsWith('${')) templates.push(open);
      else if (/^[([{]$/.test(token.text)) open = this.tokens.length;
      else if (/^[)\]}]$/.test(token.text) && open >= 0) {
        [token.partner, this.tokens[open].partner] = [open, this.tokens.length];
        open = this.tokens[open].within;
      }
      this.tokens.push(token);
      at += token.text.length;
    }
  }

  /**
   * @param {RegExp} pattern
   * @param {number} at
   * @returns {string}
   */
  read(pattern, at) {
    pattern.lastIndex = at;
    return pattern.exec(this.source)?.[0] ?? '';
  }

  /**
   * @param {number} at
   * @param {boolean} resumesTemplate
   * @returns {{kind: Token['kind'], text: string}}
   */
  next(at, resumesTemplate) {
    let text = '';
    if (resumesTemplate || this.source[at] === '`') text = this.read(TEMPLATE, at);
    else if (this.source[at] === '/' && !this.endsValue(this.tokens.length - 1)) text = this.read(REGEXP, at);
    if (text) return { kind: text.endsWith('${') ? 'sign' : 'literal', text };
    for (const [kind, pattern] of PATTERNS) if ((text = this.read(pattern, at))) return { kind, text };
    return { kind: 'sign', text };
  }

  /** @type {(i: number) => string} */
  word = (i) => this.tokens[i]?.text ?? '';

  /**
   * @type {(i: number, words: string) => boolean} whether a token is one of some, which have spaces between them and
   * around them
   */
  isOneOf = (i, words) => words.includes(` ${this.word(i)} `);

  /** @type {(i: number) => boolean} */
  isMember = (i) => this.isOneOf(i - 1, ' . ?. ');

  /** @type {(i: number) => boolean} whether it is a name that is no keyword */
  isName = (i) => this.tokens[i]?.kind === 'name' && !KEYWORDS.has(this.word(i));

  /**
   * @param {number} i
   * @returns {boolean} whether an expression may end with the token, so that a slash after it divides
   */
  endsValue(i) {
    const token = this.tokens[i];
    if (!token) return false;
    const before = token.partner - 1;
    if (token.text === ')') return !this.isOneOf(before, ' if while for with ') || this.isMember(before);
    if (token.text === '}') return this.isOneOf(before, ' = ( [ , ? || && ?? return ');
    if (token.text === 'of' && this.isOneOf(token.within - 1, ' for await ')) return this.isMember(i);
    return token.kind === 'name'
      ? this.isName(i) || this.isMember(i)
      : token.kind !== 'sign' || this.isOneOf(i, ' ] ++ -- ');
  }
}
