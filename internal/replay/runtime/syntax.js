// Tells what a token is used as, by the tokens around it. rewrite/syntax.go is the same in Go, and has examples.

/** @import { Program } from './tokens.js' */

const OPENS_ITEM = ' ( [ { , : ... ';
const CHANGES = ' = += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??= ++ -- ';
const DECLARES = ' var let const function class import as get set static async using break continue ';
const COMPARES = ' == === != !== + && || ?? ? instanceof ';

/**
 * @param {Program} p
 * @param {number} last
 * @returns {{first: number, isOptional: boolean} | undefined} the member expression that ends at a token, if it can be
 *   wrapped
 */
export function chainOf(p, last) {
  let isOptional = false;
  for (let i = last, steps = 0; steps < 64; steps++) {
    const isGroup = p.isOneOf(i, ' ) ] ');
    if (isGroup) i = p.tokens[i].partner;
    if (i < 0) return undefined;
    if (p.isMember(i)) {
      isOptional ||= p.word(i - 1) === '?.';
      i -= 2;
    } else if (isGroup && p.endsValue(i - 1)) {
      i--;
    } else {
      const isWhole = isGroup
        ? !p.isOneOf(i - 1, ' } import new ')
        : p.isName(i) && p.word(i) !== 'super' && p.word(i - 1) !== 'new';
      return isWhole ? { first: i, isOptional } : undefined;
    }
  }
  return undefined;
}

/**
 * @param {Program} p
 * @param {number} open
 * @returns {boolean} whether a bracket holds parameters or a pattern
 */
function binds(p, open) {
  for (let steps = 0; open >= 0 && steps < 64; open = p.tokens[open].within, steps++) {
    const after = p.tokens[open].partner + 1;
    if (p.word(open) === '(')
      return p.word(after) === '=>' || (p.word(after) === '{' && !p.isOneOf(open - 1, ' if while with switch '));
    if (p.word(open) === '[' && p.endsValue(open - 1)) return false;
    if (p.isOneOf(after, ' = of in ')) return true;
    if (!p.isOneOf(open - 1, OPENS_ITEM)) return false;
  }
  return open >= 0;
}

/**
 * @param {Program} p
 * @param {number} open
 * @returns {boolean}
 */
function isClassBody(p, open) {
  for (let i = open - 1; i >= 0 && i > open - 64 && !p.isOneOf(i, ' ; { } = , ( '); i--) {
    if (p.word(i) === 'class') return true;
    if (p.word(i) === ')') i = p.tokens[i].partner;
  }
  return false;
}

/** @type {(p: Program, i: number) => boolean} */
const beginsStatement = (p, i) => i === 0 || p.isOneOf(i - 1, ' ; } ) else do ') || p.endsValue(i - 1);

/**
 * @param {Program} p
 * @param {number} first
 * @param {number} last
 * @returns {boolean} whether the tokens are certainly read as a value
 */
export function isRead(p, first, last) {
  const [before, after, open] = [first - 1, last + 1, p.tokens[first].within];
  if (p.word(before) === 'new') return false;
  if (p.isOneOf(after, ' . ?. [ ')) return !p.isOneOf(before, DECLARES);
  if (p.isOneOf(after, CHANGES) || p.isOneOf(after, ' => ( { of in as from ') || p.word(after)[0] === '`') return false;
  if (p.isOneOf(before, DECLARES) || p.isOneOf(before, ' ++ -- delete typeof ')) return false;
  if (p.isOneOf(after, COMPARES)) return true;
  if (!p.isOneOf(before, OPENS_ITEM)) return !beginsStatement(p, first);
  if (p.word(after) === ':' || binds(p, open)) return false;
  return p.isOneOf(before, ' : ... ') || (p.isOneOf(open, ' ( [ ') && p.isOneOf(after, ' , ) ] '));
}

/**
 * @param {Program} p
 * @param {number} i
 * @returns {boolean} whether the name is certainly assigned to, and not declared
 */
export function isAssigned(p, i) {
  const open = p.tokens[i].within;
  if (p.word(i + 1) !== '=' || p.isOneOf(i - 1, DECLARES)) return false;
  if (p.word(i - 1) === ',') return p.word(open) === '(' && p.word(open - 1) !== 'for' && !binds(p, open);
  return !binds(p, open) && !(p.word(open) === '{' && isClassBody(p, open));
}

/**
 * @param {Program} p
 * @param {number} first
 * @returns {number} the last token of the expression that begins at one, or -1
 */
export function endOfExpression(p, first) {
  let conditions = 0;
  for (let i = first; i < first + 256; i++) {
    const startsAnew =
      i > first &&
      (p.endsValue(i - 1) || p.word(i - 1) === '}') &&
      (p.tokens[i]?.kind !== 'sign' || p.isOneOf(i, ' { ++ -- ! ')) &&
      !p.isOneOf(i, ' in instanceof ') &&
      p.word(i)[0] !== '`';
    if (!p.word(i) || p.isOneOf(i, ' , ; ) ] } ') || startsAnew || (p.word(i) === ':' && !conditions--)) return i - 1;
    if (p.isOneOf(i, ' function class async => ') || /^[`}]/.test(p.word(i))) return -1;
    if (p.word(i) === '?') conditions++;
    if (p.isOneOf(i, ' ( [ { ')) i = p.tokens[i].partner;
    if (i < 0) return -1;
  }
  return -1;
}
