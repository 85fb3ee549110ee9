// Answers fetch and XMLHttpRequest from the copy.

/**
 * @typedef {object} Source
 * @property {(reference: unknown) => URL | undefined} resolve
 * @property {(url: URL, suffix: string) => Promise<Answer | undefined>} later
 * @property {(url: URL, suffix: string) => Answer | undefined} now
 */

/**
 * Workers run this too, from its source text, so it may use only what workerSource also gives them.
 * @param {any} scope
 * @param {Source} source
 */
function hookRequests(scope, source) {
  const { Request: NativeRequest, Response: NativeResponse, Promise: NativePromise } = scope;
  /** @type {(method: string, body: any) => Promise<string>} */
  const suffixOf = async (method, body) => (method === 'GET' ? '' : methodSuffix(method, new Uint8Array(await new NativeResponse(body).arrayBuffer())));

  scope.Request = new Proxy(NativeRequest, {
    construct: (Target, [input, init], subclass) => Reflect.construct(Target, [input instanceof Target ? input : source.resolve(input) ?? input, init], subclass),
  });

  hookMethod(scope, 'fetch', async (call, _, [input, init]) => {
    const isRequest = input instanceof NativeRequest;
    const url = source.resolve(isRequest ? input.url : input);
    if (!url) return call.call(scope, input, init);
    const method = String(init?.method ?? (isRequest ? input.method : 'GET')).toUpperCase();
    const answer = await source.later(url, await suffixOf(method, init?.body ?? (isRequest ? await input.clone().blob() : null)));
    init?.signal?.throwIfAborted();
    if (!answer) throw new TypeError('Failed to fetch');
    const hasBody = method !== 'HEAD' && answer.status !== 204 && answer.status !== 205;
    const response = new NativeResponse(hasBody ? bodyOf(answer) : null, { status: answer.status, statusText: answer.status === 200 ? 'OK' : '', headers: answer.headers });
    return Object.defineProperty(response, 'url', { value: answer.url });
  });

  // A real request for a blob gives the events, the response types and the parsing for free.
  const xhr = scope.XMLHttpRequest.prototype;
  const { open, send } = xhr;
  const nowhere = URL.createObjectURL(new Blob());
  URL.revokeObjectURL(nowhere);
  /** @type {WeakMap<object, {method: string, url: URL, isAsync: boolean, answer?: Answer}>} */
  const requests = new WeakMap();
  hookMethod(xhr, 'open', (_, self, args) => {
    const url = source.resolve(args[1]);
    requests.delete(self);
    if (!url) return open.apply(self, args);
    const isAsync = args.length < 3 || Boolean(args[2]);
    requests.set(self, { method: String(args[0]).toUpperCase(), url, isAsync });
    return open.call(self, 'GET', nowhere, isAsync);
  });
  hookMethod(xhr, 'abort', (abort, self) => {
    requests.delete(self);
    abort.call(self);
  });
  hookMethod(xhr, 'send', (_, self, [body]) => {
    const request = requests.get(self);
    if (!request) return send.call(self, body);
    /** @param {Answer | undefined} answer */
    const deliver = (answer) => {
      if (requests.get(self) !== request) return;
      request.answer = answer;
      const address = answer ? URL.createObjectURL(bodyOf(answer)) : nowhere;
      open.call(self, 'GET', address, request.isAsync);
      self.addEventListener('loadend', () => URL.revokeObjectURL(address), { once: true });
      send.call(self);
    };
    if (request.isAsync) return void NativePromise.resolve(suffixOf(request.method, body)).then((/** @type {string} */ suffix) => source.later(request.url, suffix)).then(deliver);
    return deliver(source.now(request.url, request.method === 'GET' ? '' : methodSuffix(request.method, new TextEncoder().encode(String(body ?? '')))));
  });
  /** @type {(self: any) => Answer | undefined} */
  const answerOf = (self) => (self.readyState > 1 ? requests.get(self)?.answer : undefined);
  hookProperty(xhr, 'status', { get: (self, get) => answerOf(self)?.status ?? get() });
  hookProperty(xhr, 'responseURL', { get: (self, get) => answerOf(self)?.url ?? get() });
  hookMethod(xhr, 'getResponseHeader', (get, self, [header]) => answerOf(self)?.headers[String(header).toLowerCase()] ?? get.call(self, header));
  hookMethod(xhr, 'getAllResponseHeaders', (get, self) => {
    const answer = answerOf(self);
    return answer ? Object.entries(answer.headers).map(([header, value]) => `${header}: ${value}\r\n`).join('') : get.call(self);
  });

  // What keeps a connection open has nothing saved, and fails as it would with the server gone.
  for (const [kind, closed] of /** @type {const} */ ([['WebSocket', 3], ['EventSource', 2]])) {
    if (!scope[kind]) continue;
    scope[kind] = new Proxy(scope[kind], {
      construct(_, [url]) {
        const socket = Object.assign(new EventTarget(), /** @type {any} */ ({ url: String(url), readyState: closed, send() {}, close() {} }));
        setTimeout(() => {
          for (const event of [new Event('error'), new CloseEvent('close', { code: 1006 })]) {
            socket[`on${event.type}`]?.(event);
            socket.dispatchEvent(event);
          }
        });
        return socket;
      },
    });
  }
}
