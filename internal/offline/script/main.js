// Installs the hooks, in this window and in the blank ones that its scripts write to.

/** Browsers keep no cookies for file://, so these live in its storage. */
function hookCookies() {
  const KEY = 'sitekeep-cookies';
  /** @type {Record<string, string>} */
  let jar = {};
  /** @param {() => void} use */
  const withStorage = (use) => {
    try {
      use();
    } catch {
      // Storage may be turned off; the cookies then last as long as the page.
    }
  };
  withStorage(() => { jar = JSON.parse(localStorage.getItem(KEY) ?? '{}'); });
  hookProperty(Document.prototype, 'cookie', {
    get: () => Object.entries(jar).map((pair) => pair.join('=')).join('; '),
    set(_, line) {
      const [, cookie = '', value = ''] = /^\s*([^=;]*)=?([^;]*)/.exec(line) ?? [];
      const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(line)?.[1] ?? '');
      if (/;\s*max-age=(0|-\d+)\s*(;|$)/i.test(line) || expires < Date.now()) delete jar[cookie.trim()];
      else jar[cookie.trim()] = value.trim();
      withStorage(() => localStorage.setItem(KEY, JSON.stringify(jar)));
    },
  });
}

/** A last line of defence against a way of loading that no hook covers. Frames are exempt, since links may lead them to the live site. */
function forbidNetwork() {
  const policy = native.createElement('meta');
  native.setAttribute.call(policy, 'http-equiv', 'Content-Security-Policy');
  native.setAttribute.call(policy, 'content', "default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src * file: data: blob:");
  document.head?.appendChild(policy).remove();
}

/** @param {any} view a window that may be blank, and so without a script of its own */
function adopt(view) {
  try {
    if (view && !view.__sk && view.location.protocol === 'about:') install(view);
  } catch {
    // It belongs to another origin, and has its own.
  }
}

/**
 * @param {Function} open
 * @param {any} view
 * @param {any[]} args
 * @returns {Window | null}
 */
function openWindow(open, view, [reference, ...rest]) {
  const local = toLocal(reference ?? '', true);
  const isKnown = typeof local === 'string';
  steering = true;
  const opened = open.call(view, isKnown ? local : '', ...rest);
  steering = false;
  if (!isKnown && opened) navigateTo(opened.location, reference, true);
  else if (!local || local === 'about:blank') adopt(opened);
  return opened;
}

const standIn = Object.assign(throughStandIn, {
  assign: assignment,
  import: importModule,
  /** @type {(view: Window) => URL | undefined} */
  address: (view) => (view === window ? liveAddress() : undefined),
  // These three are called by the copy's own scripts.
  table: addTable,
  /** @type {(id: string, answer: Answer) => void} */
  answer(id, answer) {
    answers.set(id, answer);
    document.currentScript?.remove();
  },
  /** @type {(entries: string[]) => void} */
  modules(entries) {
    mapModules(entries);
    document.currentScript?.remove();
  },
});

/** @param {any} view */
function install(view) {
  Object.defineProperty(view, '__sk', { value: standIn, configurable: true });
  hookAttributes(view);
  hookMarkup(view);
  hookStyles(view);
  hookRequests(view, { resolve: (reference) => toLive(reference), later: answerFor, now: answerNow });
  hookMethod(view, 'open', (open, _, args) => openWindow(open, view, args));
  hookMethod(view.Navigator.prototype, 'sendBeacon', () => true);
  hookMethod(view.ServiceWorkerContainer?.prototype, 'register', () => new Promise(() => {}));
  // A blank frame loads as it is inserted, before any script can write to it.
  view.document.addEventListener('load', (/** @type {any} */ event) => adopt(event.target.contentWindow), true);
}

/**
 * @param {number} shards
 * @param {string} common the table that every page has, as JSON
 */
// oxlint-disable-next-line no-unused-vars -- the call is added when the copy is written
function start(shards, common) {
  index.shards = shards;
  addTable(JSON.parse(common));
  addTable(page.table ?? {});
  if (!page.live) forbidNetwork();
  install(window);
  hookLocation();
  hookWorkers();
  if (location.protocol === 'file:') hookCookies();
}
