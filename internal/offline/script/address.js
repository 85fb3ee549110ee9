// Turns live addresses into local ones, and back.

/** Holds the path of a route that history.pushState went to, since a file's own path cannot change. */
const ROUTE = '?sitekeep-route=';

/** @type {Map<string, string>} What each local reference stands for, as the site wrote it. */
const was = new Map(Object.entries(page.was ?? {}));
const localFolders = Object.keys(page.was ?? {}).filter((text) => text.endsWith('/') && !/^\w+:/.test(text));

/** @returns {URL} the address that the page would have on the live site */
function liveAddress() {
  const { search, hash } = location;
  const url = new URL(search.startsWith(ROUTE) ? new URL(page.url).origin + decodeURIComponent(search.slice(ROUTE.length)) : page.url);
  if (search && !search.startsWith(ROUTE)) url.search = search;
  url.hash = hash;
  return url;
}

const liveBase = () => page.base ?? liveAddress().href;

/**
 * @param {unknown} reference
 * @param {string} [base]
 * @returns {URL | undefined} the live address that a script means, if it means one
 */
function toLive(reference, base = liveBase()) {
  let text = String(reference);
  const folder = localFolders.find((prefix) => text.startsWith(prefix));
  text = was.get(text) ?? (folder ? was.get(folder) + text.slice(folder.length) : text);
  try {
    const url = new URL(text, base);
    const isOurs = url.href.startsWith(ROOT) && !index.places.has(placeOf(url)) && url.origin !== new URL(page.url).origin;
    return /^(https?|ftp):$/.test(url.protocol) && !isOurs && !url.href.startsWith(HOME) ? url : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {URL} url
 * @returns {boolean} whether it differs from the page's address only in its fragment
 */
function isThisPage(url) {
  return url.href.includes('#') && url.href.split('#')[0] === liveAddress().href.split('#')[0];
}

/**
 * @param {URL} url
 * @param {Match} match
 * @returns {string}
 */
function fileAddress(url, { file, scripted }) {
  const [path, fragment] = (file ?? '').split('#');
  return ROOT + path + (scripted ? url.search : '') + (url.hash || (fragment ? `#${fragment}` : ''));
}

/**
 * A JSONP answer calls the function that was named at capture. This passes the call on.
 * @param {URL} url
 * @param {string} captured the query then
 */
function forwardCallback(url, captured) {
  new URLSearchParams(captured).forEach((then, parameter) => {
    const now = url.searchParams.get(parameter);
    if (!now || now === then || !/callback|jsonp|^cb$/i.test(parameter)) return;
    /** @type {(names: string[]) => any} */
    const reach = (names) => names.reduce((owner, key) => (owner[key] ??= {}), /** @type {any} */ (window));
    const names = then.split('.');
    const previous = reach(names.slice(0, -1))[names[names.length - 1]];
    reach(names.slice(0, -1))[names[names.length - 1]] = (/** @type {any[]} */ ...args) => {
      reach(names.slice(0, -1))[names[names.length - 1]] = previous;
      return reach(now.split('.'))(...args);
    };
  });
}

/**
 * Returns the local text for a reference that a script uses. A link to what was not copied stays
 * live; anything else fails without reaching the network. On a large site the answer may need a wait.
 * @param {unknown} reference
 * @param {boolean} isLink
 * @returns {string | Promise<void>} the text, or what to wait for before asking again
 */
function toLocal(reference, isLink) {
  const text = String(reference);
  const url = was.has(text) || /^\s*(#|$)/.test(text) ? undefined : toLive(text);
  if (!url) return text;
  let local;
  if (isThisPage(url)) {
    local = location.href.split('#')[0] + (url.hash || '#');
  } else {
    const exact = lookUp(url);
    const waiting = exact ? undefined : shardFor(url);
    if (waiting) return waiting;
    const match = exact ?? lookUpLoosely(url);
    if (match?.file) forwardCallback(url, match.rest);
    else if (!match && !isLink) reportMiss(url);
    local = match?.file ? fileAddress(url, match) : isLink ? url.href : `${HOME}missing/${hashOf(url.href)}`;
  }
  if (local !== text && local !== url.href) was.set(local, text);
  return local;
}

/**
 * Is toLocal for callers that cannot wait. What is not yet known is looked for under its own path.
 * @param {unknown} reference
 * @returns {string}
 */
function toLocalNow(reference) {
  const local = toLocal(reference, false);
  return typeof local === 'string' ? local : ROOT + toLive(reference)?.pathname.slice(1);
}

/**
 * Calls use with the local text of a reference: at once if that is known.
 * @param {unknown} reference
 * @param {boolean} isLink
 * @param {(local: string) => void} use
 */
function withLocal(reference, isLink, use) {
  const local = toLocal(reference, isLink);
  if (typeof local === 'string') use(local);
  else void local.then(() => withLocal(reference, isLink, use));
}

const CSS_ADDRESS = /(url\(\s*)(?:"([^"]*)"|'([^']*)'|([^)\s]*))|(@import\s*)(?:"([^"]*)"|'([^']*)')/gi;

/**
 * @param {unknown} css
 * @param {(reference: string) => string} [map]
 * @returns {string}
 */
function mapCSS(css, map = toLocalNow) {
  return String(css).replace(CSS_ADDRESS, (whole, opening, double, single, bare, rule, ruleDouble, ruleSingle) => {
    const reference = double ?? single ?? bare ?? ruleDouble ?? ruleSingle;
    const mapped = map(reference);
    return mapped === reference ? whole : `${opening ?? rule}"${mapped.replace(/"/g, '%22')}"`;
  });
}

/** @type {(local: string) => string} */
const original = (local) => was.get(local) ?? local;

/**
 * @param {unknown} list
 * @param {(reference: string) => string} [map]
 * @returns {string}
 */
function mapSrcset(list, map = toLocalNow) {
  // An address runs to the next space, less its trailing commas; if it has none, a descriptor runs to the next comma.
  return String(list).replace(/([^\s,](?:\S*[^\s,])?)(,+|[^,]*)/g, (_, reference, rest) => map(reference) + rest);
}
