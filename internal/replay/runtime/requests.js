// Answers fetch and XMLHttpRequest from the copy, in a page or a worker.

import { replyTo } from './answer.js';
import { borrow, hookConstructor, hookMethod, hookProperty, listen } from './hook.js';
import { fieldsOf, varyOf } from './keys.js';

/** @import { Answer, Ask, Reply } from './answer.js' */

/**
 * @typedef {object} Source
 * @property {(reference: unknown) => URL | undefined} resolve gives the live address, if there is one
 * @property {(ask: Ask) => Promise<Answer | undefined>} later
 * @property {(ask: Ask) => Answer | undefined} now
 */

const { createObjectURL, revokeObjectURL } = URL;

/**
 * @param {URL} url
 * @param {string} method
 * @param {Record<string, string>} headers
 * @param {string} body
 * @returns {Ask}
 */
const askOf = (url, method, headers, body) => ({
  url,
  method,
  fields: method === 'GET' ? varyOf(headers) : { ...fieldsOf('', body) },
});

/** @type {(status: number) => string} */
const phraseOf = (status) => (status === 200 ? 'OK' : '');

/** @param {Source} source */
function hookFetch(source) {
  /** @type {WeakMap<Response, Partial<Response>>} What a constructed response cannot be given. */
  const details = new WeakMap();
  for (const name of /** @type {const} */ (['url', 'redirected', 'type'])) {
    hookProperty(Response.prototype, name, { get: (self, get) => details.get(self)?.[name] ?? get() });
  }
  hookMethod(Response.prototype, 'clone', (clone, self) => {
    const copy = clone();
    details.set(copy, details.get(self) ?? {});
    return copy;
  });
  /** @type {(input: any) => any} */
  const resolved = (input) => (input instanceof Request ? input : (source.resolve(input) ?? input));
  hookConstructor('Request', (construct, [input, init]) => construct(resolved(input), init));
  hookMethod(globalThis, 'fetch', async (call, _, [input, init]) => {
    const url = source.resolve(input instanceof Request ? input.url : input);
    if (!url) return call(input, init);
    const request = new Request(resolved(input), init);
    const headers = Object.fromEntries(request.headers);
    const ask = askOf(url, request.method, headers, request.method === 'GET' ? '' : await request.text());
    const answer = await source.later(ask);
    request.signal.throwIfAborted();
    if (!answer) throw new TypeError('Failed to fetch');
    const { body, status, headers: sent, ...rest } = replyTo(answer, ask, headers.range);
    const response = new Response([204, 205, 304].includes(status) ? null : body, {
      status,
      statusText: phraseOf(status),
      headers: sent,
    });
    details.set(response, { ...rest, type: 'basic' });
    return response;
  });
}

/**
 * A real request for a blob gives the events, the response types and the parsing.
 * @param {Source} source
 */
function hookXMLHttpRequest(source) {
  const xhr = XMLHttpRequest.prototype;
  const open = borrow(xhr, 'open');
  const nowhere = createObjectURL(new Blob());
  revokeObjectURL(nowhere);
  /**
   * @type {WeakMap<object, {method: string, url: URL, isAsync: boolean, headers: Record<string, string>, reply?:
   * Reply}>}
   */
  const requests = new WeakMap();
  hookMethod(xhr, 'open', (call, self, args) => {
    const url = source.resolve(args[1]);
    requests.delete(self);
    if (!url) return call(...args);
    const isAsync = args.length < 3 || Boolean(args[2]);
    requests.set(self, { method: String(args[0]).toUpperCase(), url, isAsync, headers: {} });
    return call('GET', nowhere, isAsync);
  });
  hookMethod(xhr, 'setRequestHeader', (call, self, [name, value]) => {
    const { headers } = requests.get(self) ?? {};
    if (headers) headers[String(name).toLowerCase()] = String(value);
    else call(name, value);
  });
  hookMethod(xhr, 'abort', (abort, self) => {
    requests.delete(self);
    abort();
  });
  hookMethod(xhr, 'send', (send, self, [body]) => {
    const request = requests.get(self);
    if (!request) return send(body);
    /** @type {(ask: Ask, answer: Answer | undefined) => void} */
    const deliver = (ask, answer) => {
      if (requests.get(self) !== request) return;
      request.reply = answer && replyTo(answer, ask, request.headers.range);
      const address = request.reply ? createObjectURL(request.reply.body) : nowhere;
      open(self, 'GET', address, request.isAsync);
      listen(self, 'loadend', () => revokeObjectURL(address), { once: true });
      send();
    };
    /** @type {(text: string) => Ask} */
    const askWith = (text) => askOf(request.url, request.method, request.headers, text);
    if (!request.isAsync) return deliver(askWith(String(body ?? '')), source.now(askWith(String(body ?? ''))));
    return void (async () => {
      const ask = askWith(body && typeof body === 'object' ? await new Response(body).text() : String(body ?? ''));
      deliver(ask, await source.later(ask));
    })();
  });
  /** @type {(name: string, read: (reply: Reply, args: any[]) => unknown) => void} */
  const reads = (name, read) => {
    /** @type {(self: any, args: any[], otherwise: (...args: any[]) => unknown) => unknown} */
    const get = (self, args, otherwise) => {
      const reply = self.readyState > 1 && requests.get(self)?.reply;
      return reply ? read(reply, args) : otherwise(...args);
    };
    if (name.startsWith('get')) hookMethod(xhr, name, (call, self, args) => get(self, args, call));
    else hookProperty(xhr, name, { get: (self, call) => get(self, [], call) });
  };
  reads('status', (reply) => reply.status);
  reads('statusText', (reply) => phraseOf(reply.status));
  reads('responseURL', (reply) => reply.url);
  reads('getResponseHeader', (reply, [name]) => reply.headers[String(name).toLowerCase()] ?? null);
  reads('getAllResponseHeaders', ({ headers }) =>
    Object.keys(headers)
      .map((name) => `${name}: ${headers[name]}\r\n`)
      .join(''),
  );
}

/** @param {Source} source */
export function hookRequests(source) {
  hookFetch(source);
  hookXMLHttpRequest(source);
}
