// Looks up what the copy holds for a live address.

/**
 * @typedef {object} Entry
 * @property {string} [file] relative to the top of the copy; missing if the site itself had nothing
 * @property {string} [answer] names the script that carries the body
 * @property {number} [status] that the site gave instead of a file
 * @property {boolean} [scripted] whether it is a page that may read its query
 *
 * @typedef {Record<string, Record<string, Entry>>} Table by place, then by the rest of the key
 * @typedef {Entry & {rest: string}} Match
 *
 * @typedef {object} PageData
 * @property {string} url
 * @property {string} [base]
 * @property {Record<string, string>} [was] what each rewritten reference said on the live site
 * @property {Table} [table] what this page asked for, beyond the common table
 * @property {string[]} [importMaps]
 * @property {string[]} [forWorkers] the answers that its workers may need
 * @property {boolean} [live] whether it embeds something that the user chose to leave on the network
 */

const ownScript = /** @type {HTMLScriptElement} */ (document.currentScript);
/** @type {PageData} */
const page = JSON.parse(ownScript.getAttribute('data-page') ?? '{}');
/** The folder of this script, and the top of the copy. */
const HOME = new URL('.', new URL(ownScript.getAttribute('src') ?? '', document.baseURI)).href;
const ROOT = new URL('..', HOME).href;
ownScript.remove(); // scripts count their own kind, and look for the first

const native = {
  setAttribute: Element.prototype.setAttribute,
  getAttribute: Element.prototype.getAttribute,
  appendChild: Node.prototype.appendChild,
  createElement: Document.prototype.createElementNS.bind(document, 'http://www.w3.org/1999/xhtml'),
  fetch: window.fetch.bind(window),
};

const index = {
  /** @type {Map<string, Record<string, Entry>>} */
  places: new Map(),
  /** The number of files that a large site's table is split into; 0 if the common table is all of it. */
  shards: 0,
  /** @type {Map<number, Promise<void> | true>} */
  loaded: new Map(),
};

/** @param {Table} table */
function addTable(table) {
  for (const place of Object.keys(table)) index.places.set(place, Object.assign(index.places.get(place) ?? {}, table[place]));
}

/**
 * Runs one of the copy's own scripts, which is the one way to read a file from file://.
 * @param {string} file
 * @returns {Promise<void>}
 */
function runScript(file) {
  return new Promise((resolve) => {
    const script = native.createElement('script');
    const done = () => {
      script.remove();
      resolve();
    };
    script.addEventListener('load', done);
    script.addEventListener('error', done);
    native.setAttribute.call(script, 'src', HOME + file);
    native.appendChild.call(document.head ?? document.documentElement, script);
  });
}

/**
 * @param {URL} url
 * @returns {Promise<void> | undefined} what to wait for before an address can be said to have no entry
 */
function shardFor(url) {
  if (!index.shards) return undefined;
  const shard = hashOf(placeOf(url)) % index.shards;
  if (!index.loaded.has(shard)) index.loaded.set(shard, runScript(`index/${shard}.js`).then(() => void index.loaded.set(shard, true)));
  const loading = index.loaded.get(shard);
  return loading === true ? undefined : loading;
}

/**
 * Finds the entry for a request: exactly, or else without its cache-busters.
 * @param {URL} url
 * @param {string} [suffix] from methodSuffix
 * @returns {Match | undefined}
 */
function lookUp(url, suffix = '') {
  const variants = index.places.get(placeOf(url)) ?? {};
  const exact = queryOf(url) + suffix;
  const steady = steadyOf(exact);
  const rest = variants[exact] ? exact : Object.keys(variants).find((other) => steadyOf(other) === steady);
  return rest === undefined ? undefined : { ...variants[rest], rest };
}

/**
 * Finds the entry that stands in for one whose query was never seen: a page whose
 * own script reads the query, or a static file, to which a query means nothing.
 * @param {URL} url
 * @returns {Match | undefined}
 */
function lookUpLoosely(url) {
  const variants = index.places.get(placeOf(url)) ?? {};
  const rest = variants[''] ? '' : Object.keys(variants).find((other) => !other.includes(' '));
  const isStatic = /\.(html?|css|m?js|png|gif|jpe?g|svg|webp|ico|woff2?|ttf|mp[34]|wasm)$/i.test(url.pathname);
  return rest !== undefined && (isStatic || (rest === '' && variants[rest].scripted)) ? { ...variants[rest], rest } : undefined;
}

/**
 * Tells a verifier, and anyone with the console open, that the copy lacks something.
 * @param {URL} url
 */
function reportMiss(url) {
  console.warn(`sitekeep: not in this copy: ${url}`);
  dispatchEvent(new CustomEvent('sitekeep-miss', { detail: url.href }));
}
