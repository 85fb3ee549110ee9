// Runs ES modules, which browsers refuse to load from file://, out of blobs.

/** Rewritten imports begin with this, so that one which was not saved cannot reach the network. */
const SPECIFIER = 'sitekeep:';

/** @type {Map<string, string>} The blob of each module, by its answer's ID. */
const moduleBlobs = new Map();
/** @type {Set<string>} What an import map already maps. */
const mappedSpecifiers = new Set();

/** @type {[string, string][]} The site's own import maps, longest name first. Scopes apply everywhere, after the rest. */
const siteImports = (page.importMaps ?? []).flatMap((text) => {
  try {
    const { imports = {}, scopes = {} } = JSON.parse(text);
    return [imports, ...Object.values(scopes)].flatMap((map) => Object.entries(map));
  } catch {
    return []; // a browser ignores a malformed one too
  }
}).map(([specifier, to]) => /** @type {[string, string]} */ ([absolute(specifier, liveBase()), absolute(String(to), liveBase())]))
  .sort(([a], [b]) => b.length - a.length);

/**
 * @param {string} specifier
 * @param {string} base
 * @returns {string} an address, or the specifier if it is a bare name
 */
function absolute(specifier, base) {
  return /^(\.{0,2}\/|https?:)/.test(specifier) ? new URL(specifier, base).href : specifier;
}

/**
 * @param {string} specifier absolute or bare
 * @returns {URL | undefined}
 */
function moduleAddress(specifier) {
  const [from, to] = siteImports.find(([key]) => key === specifier || (key.endsWith('/') && specifier.startsWith(key))) ?? ['', ''];
  const address = to + specifier.slice(from.length);
  return /^https?:/.test(address) ? new URL(address) : undefined;
}

/**
 * Returns the blob for a module whose answer is loaded. It names its imports by their blobs where it can, since
 * Firefox takes only one import map. That leaves the map for cycles, bare names and inline scripts.
 * @param {string} specifier
 * @param {string[]} [importers]
 * @returns {string | undefined}
 */
function moduleBlob(specifier, importers = []) {
  const url = moduleAddress(specifier);
  const id = (url && (lookUp(url) ?? lookUpLoosely(url))?.answer) ?? '';
  const answer = answers.get(id);
  if (!answer || importers.includes(id)) return undefined;
  if (!moduleBlobs.has(id)) {
    const code = answer.code?.replace(/sitekeep:(https?:[^"'`]+)/g, (whole, address) => moduleBlob(address, [...importers, id]) ?? whole);
    moduleBlobs.set(id, URL.createObjectURL(code === undefined ? bodyOf(answer) : new Blob([code], { type: 'text/javascript' })));
  }
  return moduleBlobs.get(id);
}

/**
 * Adds an import map for the modules that are loaded and not yet mapped.
 * @param {string[]} [entries] specifiers that the page's own markup names
 */
function mapModules(entries = []) {
  const addresses = [...answers.values()].flatMap((answer) => (answer.imports ? [answer.url, ...answer.imports] : [])).concat(entries);
  const names = siteImports.flatMap(([from, to]) => (from.endsWith('/') ? addresses.filter((a) => a.startsWith(to)).map((a) => from + a.slice(to.length)) : [from]));
  /** @type {Record<string, string>} */
  const imports = {};
  for (const specifier of [...addresses, ...names]) {
    const blob = mappedSpecifiers.has(specifier) ? undefined : moduleBlob(specifier);
    if (!blob) continue;
    mappedSpecifiers.add(specifier);
    imports[/^https?:/.test(specifier) ? SPECIFIER + specifier : specifier] = blob;
  }
  if (!Object.keys(imports).length) return;
  const map = Object.assign(native.createElement('script'), { type: 'importmap', textContent: JSON.stringify({ imports }) });
  native.appendChild.call(document.head ?? document.documentElement, map);
  map.remove();
}

/**
 * Loads the answers of a module and of all that it imports.
 * @param {string} specifier
 * @param {Set<string>} seen
 * @returns {Promise<void>}
 */
async function loadModule(specifier, seen) {
  const url = moduleAddress(specifier);
  if (!url || seen.has(specifier)) return;
  seen.add(specifier);
  const answer = await answerFor(url, '');
  await Promise.all((answer?.imports ?? []).map((address) => loadModule(address, seen)));
}

/**
 * Serves import().
 * @param {string} base
 * @param {unknown} reference
 * @param {any} [options]
 * @returns {Promise<unknown>}
 */
async function importModule(base, reference, options) {
  const specifier = absolute(String(reference), base);
  if (/^(blob|data):/.test(specifier)) return import(specifier);
  await loadModule(specifier, new Set());
  mapModules();
  const blob = moduleBlob(specifier);
  if (!blob) throw new TypeError(`Failed to fetch dynamically imported module: ${specifier}`);
  return options ? import(blob, options) : import(blob);
}

/**
 * @param {string} reference the src of a module script that a script made
 * @returns {string} a src that runs it
 */
function moduleLoader(reference) {
  const url = toLive(reference);
  if (!url) return reference;
  const loader = `data:text/javascript,${encodeURIComponent(`await __sk.import("",${JSON.stringify(url.href)})`)}`;
  was.set(loader, reference);
  return loader;
}
