// Picks the stored request that is nearest to a new one. Package match has the same policy in Go, and explains it.

/** @import { Fields } from './keys.js' */
/**
 * @typedef {{fields: Fields, content: string, nonces?: string[]}} Candidate
 * @typedef {{free?: string[], chosen?: string[], isFile?: boolean}} Asking as match.Asking has it
 */

const INCIDENTAL_NAMES = [
  '_.{0,2}|v|ver|version|rev|cb|cache.*|no_?cache|bust.*|t|ts|timestamp|r|rnd|rand|random|ord|seed|nonce',
  '.*token|.*csrf.*|callback|jsonp|draw|secho|utm_.*|(req|request|trace|correlation|client|session|visitor)[_-]?id',
  'tz|timezone|w|h|width|height|dpr|screen|viewport',
];
const INCIDENTAL_NAME = new RegExp(`^[?:](.*\\.)?(${INCIDENTAL_NAMES.join('|')})$`, 'i');
const NAMES_A_THING = /(id|key|slug|sku|name|q|query|cursor|after|before|hash|sha|ref)$/i;

/** @type {(value: string | undefined) => boolean} */
const isToken = (value = '') => /^0\.\d{8,}$/.test(value) || /^(?=.*\d)(?=.*[a-z])[a-z\d-]{8,}$/i.test(value);

/** @type {(a: Fields, b: Fields) => string[]} */
const differences = (a, b) =>
  Object.keys({ ...a, ...b })
    .filter((name) => a[name] !== b[name])
    .sort();

/**
 * Compares the stored requests that differ only in some fields, or in ignored ones too.
 * @param {Candidate[]} candidates
 * @param {string[]} names
 * @param {string[]} ignored
 * @returns {'telling' | 'harmless' | 'unknown'} whether the fields ever changed the answer
 */
function evidence(candidates, names, ignored) {
  /** @type {Map<string, {values: Set<string>, contents: Set<string>}>} */
  const groups = new Map();
  for (const { fields, content } of candidates) {
    const others = Object.keys(fields)
      .filter((name) => !names.includes(name) && !ignored.includes(name))
      .sort();
    const key = others.map((name) => `${name}=${fields[name]}`).join('\n');
    const group = groups.get(key) ?? { values: new Set(), contents: new Set() };
    groups.set(key, group);
    group.values.add(names.map((name) => (name in fields ? `=${fields[name]}` : '')).join('\n'));
    group.contents.add(content);
  }
  const compared = [...groups.values()].filter((group) => group.values.size > 1);
  if (compared.some((group) => group.contents.size > 1)) return 'telling';
  return compared.length ? 'harmless' : 'unknown';
}

/**
 * @param {string} name of a field in which two requests differ, and of which the stored ones tell nothing
 * @param {Fields} asked
 * @param {Fields} stored
 * @param {boolean} [isFile]
 * @returns {boolean}
 */
function isIncidental(name, asked, stored, isFile) {
  if (name[0] === '@' || INCIDENTAL_NAME.test(name)) return true;
  if (name === ':id') return ':method' in asked;
  if (!(name in asked && name in stored)) return Boolean(isFile);
  return (isFile && name === '?') || (isToken(asked[name]) && isToken(stored[name]) && !NAMES_A_THING.test(name));
}

/**
 * In ?f=7&t=2, t may be a topic and not a time.
 * @param {string} name
 * @param {string[]} values the one asked for, and a candidate's
 * @param {Candidate[]} candidates
 * @returns {boolean} whether each is one stored request's own
 */
const namesAnother = (name, values, candidates) =>
  name[0] !== '@' && values.every((value) => value && candidates.filter((c) => c.fields[name] === value).length === 1);

/**
 * @template {Candidate} T
 * @param {Fields} fields
 * @param {T[]} candidates the stored requests with the same method and path
 * @param {() => Asking} [describe] is called only if none is the very same
 * @returns {{candidate: T, isSure: boolean} | undefined} isSure says that it differs in no field that might matter
 */
export function nearest(fields, candidates, describe = () => ({})) {
  const exact = candidates.find((candidate) => !differences(fields, candidate.fields).length);
  if (exact || !candidates.length) return exact && { candidate: exact, isSure: true };
  const { free: fresh = [], chosen = [], isFile } = describe();
  const nonces = [...new Set([...fresh, ...candidates.flatMap((candidate) => candidate.nonces ?? [])])];
  const names = [...new Set(candidates.flatMap((candidate) => Object.keys(candidate.fields)))];
  const harmless = names.filter((name) => evidence(candidates, [name], nonces) === 'harmless');
  const free = [...nonces, ...harmless].filter((name) => !chosen.includes(name));
  /** @type {Map<string, boolean>} */
  const telling = new Map();
  let best;
  for (const candidate of candidates) {
    const doubts = differences(fields, candidate.fields).filter((name) => !free.includes(name));
    const mayMatter = (/** @type {string} */ name) =>
      chosen.includes(name) ||
      !isIncidental(name, fields, candidate.fields, isFile) ||
      namesAnother(name, [fields[name], candidate.fields[name]], candidates);
    if (doubts.some(mayMatter)) continue;
    const key = doubts.join('\n');
    if (!telling.has(key)) telling.set(key, evidence(candidates, doubts, free) === 'telling');
    if (telling.get(key)) continue;
    if (!best || doubts.length < best.doubts) best = { candidate, doubts: doubts.length, isTied: false };
    else if (doubts.length === best.doubts && doubts.length && candidate.content !== best.candidate.content)
      best.isTied = true;
  }
  return best && !best.isTied ? { candidate: best.candidate, isSure: !best.doubts } : undefined;
}
