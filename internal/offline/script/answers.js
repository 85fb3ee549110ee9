// Loads saved bodies, which are wrapped as scripts since a page on file:// may read no other file.

/**
 * @typedef {object} Answer
 * @property {string} url
 * @property {number} status
 * @property {Record<string, string>} headers
 * @property {string} [text] the body, if it is UTF-8
 * @property {string} [base64] or else the body
 * @property {boolean} [gzip] whether base64 is compressed
 * @property {string} [code] for a module or worker, the script with its stand-ins
 * @property {string[]} [imports] the addresses that it imports
 * @property {Blob} [blob] the body, once unpacked
 */

/** @type {Map<string, Answer>} */
const answers = new Map();

/**
 * @param {Answer} answer
 * @returns {Blob}
 */
function bodyOf(answer) {
  const bytes = () => Uint8Array.from(atob(answer.base64 ?? ''), (c) => c.charCodeAt(0));
  return answer.blob ?? new Blob([answer.text ?? bytes()], { type: answer.headers['content-type'] });
}

/**
 * @param {string} id
 * @returns {Promise<Answer | undefined>}
 */
async function loadAnswer(id) {
  if (!answers.has(id)) await runScript(`answers/${id}.js`);
  const answer = answers.get(id);
  if (answer?.gzip && !answer.blob) {
    const unpacked = await new Response(bodyOf(answer).stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
    answer.blob = new Blob([unpacked], { type: answer.headers['content-type'] });
  }
  return answer;
}

/**
 * @param {URL} url
 * @param {string} suffix
 * @returns {Match | undefined} a server may have answered a script differently from a reader, so that answer comes first
 */
function lookUpRequest(url, suffix) {
  if (suffix && !suffix.startsWith(' HEAD')) return lookUp(url, suffix);
  return lookUp(url, suffix || methodSuffix('XHR', new Uint8Array())) ?? lookUp(url);
}

/**
 * @param {URL} url
 * @param {Match | undefined} match
 * @returns {Answer | undefined} for a request that the site refused; one that it never saw is reported
 */
function refusal(url, match) {
  if (match?.status) return { url: url.href, status: match.status, headers: {}, text: '' };
  if (!match || match.file) reportMiss(url);
  return undefined;
}

/**
 * @param {URL} url
 * @param {string} suffix
 * @returns {Promise<Answer | undefined>}
 */
async function answerFor(url, suffix) {
  if (!lookUpRequest(url, suffix)) await shardFor(url);
  const match = lookUpRequest(url, suffix) ?? (suffix ? undefined : lookUpLoosely(url));
  if (match?.answer) return (await loadAnswer(match.answer)) ?? refusal(url, match);
  if (!match?.file || location.protocol === 'file:') return refusal(url, match);
  const response = await native.fetch(ROOT + match.file);
  return { url: url.href, status: response.status, headers: { 'content-type': response.headers.get('content-type') ?? '' }, blob: await response.blob() };
}

/**
 * Is answerFor for a synchronous request, whose answer the page has loaded beforehand.
 * @param {URL} url
 * @param {string} suffix
 * @returns {Answer | undefined}
 */
function answerNow(url, suffix) {
  const match = lookUpRequest(url, suffix) ?? lookUpLoosely(url);
  return answers.get(match?.answer ?? '') ?? refusal(url, match);
}
