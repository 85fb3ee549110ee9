// Picks the stored request that is nearest to a new one. Package match has the same policy in Go, and explains it.

/** @import { Fields } from './keys.js' */
/** @typedef {{fields: Fields, content: string, nonces?: string[]}} Candidate */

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
 * @param {Fields} asked
 * @param {Fields} stored
 * @returns {boolean} whether two bodies have the same fields, of which one at least agrees
 */
function bodiesAreAlike(asked, stored) {
  const names = Object.keys({ ...asked, ...stored }).filter((name) => name[0] === ':');
  return (
    names.every((name) => name in asked && name in stored) &&
    (!names.length || names.some((name) => asked[name] === stored[name]))
  );
}

/**
 * @template {Candidate} T
 * @param {Fields} fields
 * @param {T[]} candidates the stored requests with the same method and path
 * @returns {{candidate: T, isSure: boolean} | undefined} isSure says that it differs in no field that might matter
 */
export function nearest(fields, candidates) {
  const exact = candidates.find((candidate) => !differences(fields, candidate.fields).length);
  if (exact) return { candidate: exact, isSure: true };
  const nonces = [...new Set(candidates.flatMap((candidate) => candidate.nonces ?? []))];
  const names = [...new Set(candidates.flatMap((candidate) => Object.keys(candidate.fields)))];
  const free = [
    ...nonces,
    ...names.filter((name) => !nonces.includes(name) && evidence(candidates, [name], nonces) === 'harmless'),
  ];
  /** @type {Map<string, boolean>} */
  const telling = new Map();
  let best;
  for (const candidate of candidates) {
    const doubts = differences(fields, candidate.fields).filter((name) => !free.includes(name));
    const key = doubts.join('\n');
    if (!telling.has(key)) telling.set(key, evidence(candidates, doubts, free) === 'telling');
    if (telling.get(key) || (doubts.length && !bodiesAreAlike(fields, candidate.fields))) continue;
    if (!best || doubts.length < best.doubts) best = { candidate, doubts: doubts.length, isTied: false };
    else if (doubts.length === best.doubts && doubts.length && candidate.content !== best.candidate.content)
      best.isTied = true;
  }
  return best && !best.isTied ? { candidate: best.candidate, isSure: !best.doubts } : undefined;
}
