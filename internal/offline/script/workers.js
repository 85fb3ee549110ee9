// Runs workers, which browsers refuse to start from file://, out of blobs.

/**
 * Starts a saved script inside a worker. It runs there from its source text. The first message
 * brings the scripts that it may import, since importScripts cannot wait, and a port for other requests.
 * @param {any} scope
 */
function startWorker(scope) {
  /** @type {MessageEvent[] | undefined} The page's own messages, until there is someone to hear them. */
  let early = [];
  let started = false;
  scope.addEventListener('message', async (/** @type {MessageEvent} */ event) => {
    if (!early) return;
    event.stopImmediatePropagation();
    if (started) return void early.push(event);
    started = true;
    /** @type {{address: string, isModule: boolean, saved: Record<string, Answer>, port: MessagePort}} */
    const { address, isModule, saved, port } = event.data;
    const own = new URL(address);
    /** @type {(url: URL) => Answer | undefined} */
    const find = (url) => saved[url.href] ?? Object.values(saved).find((answer) => answer.url.split('?')[0] === url.href.split('?')[0]);
    /** @type {(reference: unknown) => URL | undefined} */
    const resolve = (reference) => (/^(blob|data):/.test(String(reference)) ? undefined : new URL(String(reference), own));
    /** @type {Source['later']} */
    const later = (url, suffix) => new Promise((deliver) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => deliver(data);
      port.postMessage([url.href, suffix], [port2]);
    });
    /** @type {(url: URL, importers?: string[]) => string} A worker has no import map, so its modules cannot form a cycle. */
    const dataAddress = (url, importers = []) => {
      const code = importers.includes(url.href) ? 'throw new Error("a cycle of modules cannot run in a copied worker")' : find(url)?.code ?? 'throw new Error("not in this copy")';
      const linked = code.replace(/sitekeep:(https?:[^"'`]+)/g, (_, to) => dataAddress(new URL(to), [...importers, url.href]).replace(/'/g, '%27'));
      return `data:text/javascript;charset=utf-8,${encodeURIComponent(linked)}`;
    };
    hookRequests(scope, { resolve, later, now: find });
    Object.defineProperty(scope, 'location', { value: own });
    scope.__sk = Object.assign((/** @type {unknown} */ value) => value, {
      assign: (/** @type {unknown} */ _, /** @type {(value: unknown) => void} */ set) => Object.defineProperty({}, 'to', { set }),
      import: (/** @type {string} */ base, /** @type {string} */ reference) => import(dataAddress(new URL(reference, base))),
    });
    hookMethod(scope, 'importScripts', (call, _, references) => call.apply(scope, references.map((reference) => {
      const url = resolve(reference);
      return url ? dataAddress(url) : reference;
    })));
    try {
      if (isModule) await import(dataAddress(own));
      else scope.importScripts(address);
    } catch (error) {
      reportError(error); // so that it reaches the page, as it would from the worker's own top level
    }
    const missed = early;
    early = undefined;
    for (const { data, ports } of missed) scope.dispatchEvent(new MessageEvent('message', { data, ports: [...ports] }));
    return undefined;
  });
}

const workerSource = () => `const BUSTER_IN_BODY = ${BUSTER_IN_BODY};
${[hashOf, methodSuffix, bodyOf, hookMethod, hookProperty, hookRequests].join('\n')}
(${startWorker})(self)`;

/**
 * @param {URL} url
 * @returns {Promise<Record<string, Answer>>} the worker's script and all that it may import, by address
 */
async function answersForWorker(url) {
  await Promise.all([loadModule(url.href, new Set()), ...(page.forWorkers ?? []).map(loadAnswer)]);
  const own = await answerFor(url, '');
  return { ...Object.fromEntries([...answers.values()].map((answer) => [answer.url, answer])), ...(own && { [url.href]: own }) };
}

function hookWorkers() {
  window.Worker = new Proxy(Worker, {
    construct(Target, [reference, options], subclass) {
      const url = toLive(reference);
      if (!url) return Reflect.construct(Target, [reference, options], subclass);
      const source = URL.createObjectURL(new Blob([workerSource()], { type: 'text/javascript' }));
      const worker = Reflect.construct(Target, [source, { name: options?.name }], subclass);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = async ({ data: [address, suffix], ports }) => ports[0].postMessage(await answerFor(new URL(address), suffix));
      /** @type {unknown[][]} */
      const held = [];
      worker.postMessage = (/** @type {unknown[]} */ ...args) => held.push(args);
      void answersForWorker(url).then((saved) => {
        delete worker.postMessage;
        worker.postMessage({ address: url.href, isModule: options?.type === 'module', saved, port: port2 }, [port2]);
        for (const args of held) worker.postMessage(...args);
      });
      return worker;
    },
  });
}
