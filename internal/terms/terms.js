// Splits text as terms.go does. A test holds the two equal.

const MAX_LENGTH = 24;
const LETTERS = String.raw`[\p{L}\p{N}\p{M}]`;
const SCRIPTS = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar'];
/** U+30FC makes a vowel long in Japanese. It belongs to no one script. */
const UNSPACED = `[\u30fc${SCRIPTS.map((script) => `\\p{sc=${script}}`).join('')}]`;
const UNSPACED_LETTER = new RegExp(UNSPACED, 'v');
/** A run of letters that are written without spaces, which is the first group, or a word of other letters. */
const RUN = new RegExp(`([${LETTERS}&&${UNSPACED}]+)|[${LETTERS}--${UNSPACED}]+`, 'gv');

/** @type {(text: string) => string} Puts a text in lower case, and takes its accents off. */
export const fold = (text) =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .replaceAll('\u03c2', '\u03c3')
    .normalize('NFC');

/** @type {(term: string) => boolean} */
export const isUnspaced = (term) => UNSPACED_LETTER.test(term);

/**
 * @param {string} text
 * @param {boolean} withEnds whether the last letter of a longer run without spaces is a term too
 * @returns {string[]}
 */
function split(text, withEnds) {
  const terms = [];
  for (const [run, unspaced] of fold(text).matchAll(RUN)) {
    if (!unspaced) {
      terms.push(run.length > MAX_LENGTH ? [...run].slice(0, MAX_LENGTH).join('') : run);
      continue;
    }
    const letters = [...run];
    for (let i = 1; i < letters.length; i++) terms.push(letters[i - 1] + letters[i]);
    if (withEnds || letters.length === 1) terms.push(letters[letters.length - 1]);
  }
  return terms;
}

/** @type {(text: string) => string[]} As terms.Of: "東京都" gives "東京", "京都" and "都". */
export const termsOf = (text) => split(text, true);

/** @type {(text: string) => string[]} As terms.Inner: "東京都" gives "東京" and "京都". */
export const innerTermsOf = (text) => split(text, false);
