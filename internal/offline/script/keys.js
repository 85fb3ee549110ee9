// The offline script makes a page's scripts believe that they are on the live site: they
// see live addresses, and whatever they ask for is mapped to a saved file as it is used.
// Its files are joined into one function, so their top-level names are shared and stay private.
//
// This file computes the same keys as package weburl.

const SESSION_IN_PATH = /;jsessionid=[^/;]*|\/\(S\([a-z0-9]{24}\)\)/gi;
const SESSION_IN_QUERY = /^((phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|_zopeid)=.*|(s|sid|sess|session|sessid|session_?id)=[0-9a-z-]{26,})$/i;
const BUSTER_IN_QUERY = /^((_|_dc|cb|rnd|rand|random|nocache|cachebust\w*|callback|jsonp\w*|jsoncallback)=.*|([^=]*=)?([12]\d{12}|0\.\d{6,})|(t|ts|time|timestamp)=[12]\d{9})$/i;
const BUSTER_IN_BODY = /\b[12]\d{12}\b|\b0\.\d{8,}|WebKitFormBoundary\w+/g;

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
 * @param {string} query
 * @param {RegExp} unwanted
 * @returns {string}
 */
function withoutParameters(query, unwanted) {
  const kept = query.slice(1).split('&').filter((parameter) => !unwanted.test(parameter)).join('&');
  return kept && `?${kept}`;
}

/**
 * @param {URL} url
 * @returns {string} the key without its query
 */
function placeOf(url) {
  const path = url.pathname.replace(SESSION_IN_PATH, '').replace(/\|/g, '%7C').replace(/\^/g, '%5E');
  return `${url.protocol}//${url.host}${foldEscapes(path, /[\w.~!$&'()*+,:=@[\]-]/)}`;
}

/**
 * @param {URL} url
 * @returns {string} the rest of the key
 */
function queryOf(url) {
  return withoutParameters(foldEscapes(url.search, /[\w.~-]/), SESSION_IN_QUERY);
}

/**
 * @param {string} rest a key after its place
 * @returns {string} the same without what differs on every run of a script
 */
function steadyOf(rest) {
  return rest.replace(/^\?\S*/, (query) => withoutParameters(query, BUSTER_IN_QUERY));
}

/**
 * @param {string} bytes one to a character
 * @returns {number} their FNV-1a hash
 */
function hashOf(bytes) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < bytes.length; i++) hash = Math.imul(hash ^ bytes.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

/**
 * @param {string} method
 * @param {Uint8Array} body
 * @returns {string} what follows the address in the key of a request other than GET
 */
function methodSuffix(method, body) {
  let bytes = '';
  for (const byte of body) bytes += String.fromCharCode(byte);
  return ` ${method} ${hashOf(bytes.replace(BUSTER_IN_BODY, '')).toString(16).padStart(8, '0')}`;
}
