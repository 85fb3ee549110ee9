// Turns connections that stay open into requests, whose answers are their first messages. The connection then seems to
// stay open.

import { dispatch, hookConstructor, hookMethod } from './hook.js';

/** How often a socket is opened anew, with all that the page has sent so far, to hear what the server says to that. */
const MAX_ROUNDS = 4;

/**
 * @param {Function} kind
 * @param {string | URL} address
 * @returns {any} an instance that is connected to nothing
 */
function standInFor(kind, address) {
  const url = new URL(address, globalThis.document?.baseURI ?? location.href);
  const fields = { url: url.href, readyState: 0, protocol: '', extensions: '', bufferedAmount: 0, binaryType: 'blob' };
  const stream = Object.setPrototypeOf(new EventTarget(), kind.prototype);
  const functions = { onopen: null, onmessage: null, onerror: null, onclose: null, send: null, close: null };
  for (const [name, value] of Object.entries({ ...fields, ...functions })) {
    Object.defineProperty(stream, name, { value, writable: true });
  }
  return stream;
}

/**
 * @param {any} stream
 * @param {Event} event
 */
function emit(stream, event) {
  try {
    stream[`on${event.type}`]?.(event);
  } catch (error) {
    reportError(error);
  }
  dispatch(stream, event);
}

/**
 * @param {Function} kind
 * @param {any[]} args
 * @returns {object}
 */
function openEventSource(kind, [address, options]) {
  const source = standInFor(kind, address);
  source.close = () => {
    source.readyState = 2;
  };
  const init = {
    headers: { accept: 'text/event-stream' },
    credentials: options?.withCredentials ? 'include' : 'same-origin',
  };
  globalThis
    .fetch(source.url, /** @type {RequestInit} */ (init))
    .then(async (response) => {
      if (response.status !== 200) throw new Error('refused');
      const blocks = (await response.text()).replace(/\r\n?/g, '\n').split('\n\n').slice(0, -1);
      if (source.readyState) return;
      source.readyState = 1;
      emit(source, new Event('open'));
      for (const block of blocks) {
        /** @type {(name: string) => string[]} */
        const values = (name) => [...block.matchAll(new RegExp(`^${name}: ?(.*)`, 'gm'))].map((found) => found[1]);
        const message = {
          data: values('data').join('\n'),
          lastEventId: values('id')[0],
          origin: new URL(source.url).origin,
        };
        if (values('data').length && source.readyState === 1)
          emit(source, new MessageEvent(values('event')[0] || 'message', message));
      }
    })
    .catch(() => {
      source.close();
      emit(source, new Event('error'));
    });
  return source;
}

/**
 * @param {Function} kind
 * @param {any[]} args
 * @returns {object}
 */
function openWebSocket(kind, [address, protocols = []]) {
  const socket = standInFor(kind, address);
  /** @type {Record<number, string>} */
  const sent = {};
  let [count, heard, rounds, isDue] = [0, 0, 0, false];
  /** @type {(code: number) => void} */
  const end = (code) => {
    if (socket.readyState === 3) return;
    socket.readyState = 3;
    if (code === 1006) emit(socket, new Event('error'));
    emit(socket, new CloseEvent('close', { code, wasClean: code !== 1006 }));
  };
  const exchange = async () => {
    isDue = false;
    const body = JSON.stringify({ protocols: String(protocols), sent });
    const { protocol, messages } = await (
      await globalThis.fetch(socket.url.replace(/^ws/, 'http'), { method: 'SOCKET', body })
    ).json();
    if (socket.readyState === 0) emit(Object.assign(socket, { readyState: 1, protocol }), new Event('open'));
    for (const { text, binary } of messages.slice(heard)) {
      const bytes = Uint8Array.from(atob(binary ?? ''), (c) => c.charCodeAt(0));
      const data = text ?? (socket.binaryType === 'blob' ? new Blob([bytes]) : bytes.buffer);
      heard++;
      if (socket.readyState === 1)
        emit(socket, new MessageEvent('message', { data, origin: new URL(socket.url).origin }));
    }
  };
  let talk = exchange().catch(() => end(1006));
  socket.close = (code = 1000) => void talk.then(() => end(code));
  socket.send = (/** @type {unknown} */ data) => {
    if (typeof data !== 'string' || rounds >= MAX_ROUNDS) return;
    sent[count++] = data;
    if (isDue) return;
    isDue = true;
    rounds++;
    talk = talk.then(exchange).catch(() => {});
  };
  return socket;
}

export function hookStreams() {
  // A browser that plays HLS by itself would ask for the pieces unseen. Told that it cannot, a page uses its own
  // player.
  hookMethod(globalThis.HTMLMediaElement?.prototype, 'canPlayType', (call, _, [type]) =>
    /mpegurl/i.test(type) ? '' : call(type),
  );
  hookConstructor('EventSource', (_, args) => openEventSource(EventSource, args));
  hookConstructor('WebSocket', (_, args) => openWebSocket(WebSocket, args));
}
