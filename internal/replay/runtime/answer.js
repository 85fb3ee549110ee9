// A stored answer, and what it becomes for one request.

import { attempt } from './hook.js';
import { fieldsOf, placeOf } from './keys.js';

/**
 * @typedef {object} Ask a request
 * @property {URL} url
 * @property {string} [method]
 * @property {import('./keys.js').Fields} [fields] beyond those of its query
 * @property {boolean} [isGuess] whether nothing may need it, so that it is no miss
 *
 * @typedef {object} Answer
 * @property {string} url
 * @property {number} status
 * @property {Record<string, string>} headers
 * @property {string} [text] the body, if it is UTF-8
 * @property {string} [base64] or else the body
 * @property {boolean} [gzip] whether base64 is compressed
 * @property {Uint8Array<ArrayBuffer>} [bytes] the body, once unpacked
 * @property {string[]} [cookies] that it sets for scripts to read
 * @property {string[]} [echoes] see Entry
 *
 * @typedef {{url: string, redirected: boolean, status: number, headers: Record<string, string>, body: Blob}} Reply
 */

/** @type {(answer: Answer) => Uint8Array<ArrayBuffer>} */
function bytesOf({ bytes, base64 = '' }) {
  if (bytes) return bytes;
  const text = atob(base64);
  const decoded = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) decoded[i] = text.charCodeAt(i); // a callback would take ten times as long
  return decoded;
}

/** @type {(answer: Answer) => Blob} */
export const bodyOf = (answer) => new Blob([answer.text ?? bytesOf(answer)], { type: answer.headers['content-type'] });

/** @type {(answer: Answer) => string} */
export const textOf = (answer) => answer.text ?? new TextDecoder(charsetOf(answer)).decode(bytesOf(answer));

/**
 * @param {Answer} answer
 * @returns {string | undefined}
 */
function charsetOf(answer) {
  return attempt(() => new TextDecoder(/charset=([\w-]+)/i.exec(answer.headers['content-type'])?.[1]).encoding);
}

/**
 * A server repeats a request's counter or ID, as in JSON-RPC, and the script drops an answer that has another.
 * @param {Answer} answer
 * @param {Ask} ask
 * @returns {Answer}
 */
function echoed(answer, ask) {
  const value = answer.echoes && attempt(() => JSON.parse(textOf(answer)));
  const fields = { ...fieldsOf(ask.url.search), ...ask.fields };
  const changed = (value ? (answer.echoes ?? []) : []).filter(
    (name) => name in fields && String(value[name.slice(1)]) !== fields[name],
  );
  for (const name of changed)
    value[name.slice(1)] = typeof value[name.slice(1)] === 'number' ? Number(fields[name]) : fields[name];
  return changed.length ? { ...answer, text: JSON.stringify(value) } : answer;
}

/**
 * @param {Answer} answer
 * @param {Ask} ask
 * @param {string} [range] the request's Range header
 * @returns {Reply}
 */
export function replyTo(answer, ask, range = '') {
  const body = bodyOf(echoed(answer, ask));
  const redirected = placeOf(new URL(answer.url)) !== placeOf(ask.url);
  const url = redirected ? answer.url : ask.url.href.split('#')[0];
  /** @type {(status: number, part: Blob, more?: object) => Reply} */
  const reply = (status, part, more) => ({
    url,
    redirected,
    status,
    body: ask.method === 'HEAD' ? new Blob() : part,
    headers: { 'content-length': String(part.size), ...answer.headers, ...more },
  });
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(range) ?? [];
  if (answer.status !== 200 || (!from && !to)) return reply(answer.status, body);
  const first = from ? Number(from) : Math.max(0, body.size - Number(to));
  const last = from && to ? Math.min(Number(to), body.size - 1) : body.size - 1;
  if (first > last) return reply(416, new Blob(), { 'content-range': `bytes */${body.size}` });
  return reply(206, body.slice(first, last + 1, body.type), { 'content-range': `bytes ${first}-${last}/${body.size}` });
}
