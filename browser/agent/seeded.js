// Takes the chance out of crypto, and the real time out of Intl, in a page or a worker whose Math.random and Date are
// ours.

Crypto.prototype.getRandomValues = (/** @type {any} */ array) => {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let i = 0; i < bytes.length; i++) bytes[i] = Math.random() * 256;
  return array;
};
if ('randomUUID' in crypto) {
  const digit = () => Math.floor(Math.random() * 16).toString(16);
  Object.assign(Crypto.prototype, { randomUUID: () => '00000000-0000-4000-8000-000000000000'.replace(/0/g, digit) });
}
for (const method of ['format', 'formatToParts']) {
  const { get, value } = Object.getOwnPropertyDescriptor(Intl.DateTimeFormat.prototype, method) ?? {};
  Object.defineProperty(Intl.DateTimeFormat.prototype, method, {
    get() {
      return (/** @type {unknown} */ date = Date.now()) => (get?.call(this) ?? value).call(this, date);
    },
  });
}
