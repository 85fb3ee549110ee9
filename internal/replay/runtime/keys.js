// Describes a request as packages weburl and match do in Go. Tests hold the two sides equal.

/**
 * @typedef {Record<string, string>} Fields a request's parameters ("?page"), body fields (":user.id") and headers ("@")
 */

const SESSION_IN_PATH = /;jsessionid=[^/;]*|\/\(S\([a-z0-9]{24}\)\)/gi;
const SESSION_NAME = /^(phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|_zopeid)=/i;
/** Headers that the browser may send by itself, or that choose a part of an answer and not which. */
const UNTELLING_HEADER =
  /^(accept-.*|cache-control|content-type|cookie|if-.*|origin|pragma|priority|range|referer|sec-.*|user-agent)$/;

/**
 * @param {string} text
 * @param {RegExp} plain the characters whose escapes are decoded
 * @returns {string}
 */
function foldEscapes(text, plain) {
  return text.replace(/%[0-9a-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(parseInt(escaped.slice(1), 16));
    return plain.test(character) ? character : escaped.toUpperCase();
  });
}

/**
 * @param {URL} url
 * @returns {string} its key without the query
 */
export function placeOf(url) {
  const path = url.pathname.replace(SESSION_IN_PATH, '').replace(/\|/g, '%7C').replace(/\^/g, '%5E');
  return `${url.protocol}//${url.host}${foldEscapes(path, /[\w.~!$&'()*+,:=@[\]-]/)}`;
}

/**
 * @param {URL} url
 * @returns {string} the rest of its key
 */
export function queryOf(url) {
  const pairs = foldEscapes(url.search, /[\w.~-]/)
    .slice(1)
    .split('&');
  const kept = pairs.filter((pair) => !SESSION_NAME.test(pair)).join('&');
  return kept && `?${kept}`;
}

/**
 * @param {string} text
 * @returns {number} the FNV-1a hash of its UTF-8
 */
export function hashOf(text) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0;
}

/** @type {(text: string) => string} */
export const digestOf = (text) => hashOf(text).toString(16).padStart(8, '0');

/**
 * @param {Fields} fields
 * @param {string} prefix
 * @param {string} pairs such as "a=1&b=2". A part without a name, as in "?1700000000", has the empty one.
 */
function addPairs(fields, prefix, pairs) {
  for (const pair of pairs.split('&').filter(Boolean)) {
    const at = pair.indexOf('=');
    const name = prefix + pair.slice(0, Math.max(at, 0));
    fields[name] = (name in fields ? `${fields[name]}&` : '') + pair.slice(at + 1);
  }
}

/**
 * @param {Fields} fields
 * @param {string} name
 * @param {any} value
 */
function addJSON(fields, name, value) {
  if (value === null || typeof value !== 'object') fields[name] = String(value);
  else for (const key of Object.keys(value)) addJSON(fields, name === ':' ? name + key : `${name}.${key}`, value[key]);
}

/**
 * @param {string} query
 * @param {string} [body]
 * @returns {Fields}
 */
export function fieldsOf(query, body = '') {
  /** @type {Fields} */
  const fields = Object.create(null);
  addPairs(fields, '?', query.slice(1));
  const boundary = /^--[^\r\n]+(?=\r\n)/.exec(body)?.[0];
  if (boundary) {
    for (const part of body.split(boundary)) {
      const [, name, content] = /; name="([^"]*)"[^]*?\r\n\r\n([^]*)\r\n$/.exec(part) ?? [];
      if (name !== undefined) fields[`:${name}`] = content;
    }
    return fields;
  }
  try {
    addJSON(fields, ':', JSON.parse(body));
  } catch {
    addPairs(fields, ':', body);
  }
  return fields;
}

/**
 * @param {Record<string, string>} headers that a script set, by their names in lower case
 * @returns {Fields} by which a server may tell its GET from a reader's
 */
export function varyOf(headers) {
  const names = Object.keys(headers)
    .filter((name) => name !== 'accept' && !UNTELLING_HEADER.test(name))
    .sort();
  const accept = /^(\*\/\*|text\/html|$)/.test(headers.accept ?? '') ? '' : headers.accept;
  return names.length || accept ? { '@': 'script', '@headers': digestOf(`${names.join()} ${accept}`) } : {};
}
