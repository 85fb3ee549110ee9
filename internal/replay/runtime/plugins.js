// Stands in for the plugins that browsers have dropped: a sound or a film gets a player, and anything else a note.

import { toLocalNow } from './address.js';
import { always, create, getAttribute, insertBefore, remove, selectAll } from './dom.js';
import { listen } from './hook.js';

/** @type {[string, RegExp][]} By the file's extension, or else the type. rewrite/plugin.go has the same for files. */
const KINDS = [
  ['audio', /\.(mp3|wav|ogg|m4a)$/],
  ['video', /\.(mp4|m4v|webm|mov)$/],
  ['Java', /\.(class|jar)$|^applet|x-java/],
  ['Shockwave', /\.(dcr|dir|dxr)$|x-director/],
  ['Silverlight', /\.xap$|x-silverlight/],
  ['RealMedia', /\.(rm|ram|ra|rpm)$|x-pn-real/],
  ['MIDI', /\.midi?$/],
  ['Windows Media', /\.(wmv|wma|asf|asx|avi)$/],
];
const FILE_PARAMETER = 'param:is([name=src i],[name=url i],[name=filename i],[name=source i])';

/** @type {(element: Element) => string} */
function fileOf(element) {
  if (element.localName === 'applet') {
    const folder = (element.getAttribute('codebase') ?? '.').replace(/\/?$/, '/');
    const code = element.getAttribute('code')?.replace(/(\.class)?$/, '.class');
    return folder + (element.getAttribute('archive')?.split(',')[0].trim() ?? code);
  }
  const [parameter] = selectAll(element, FILE_PARAMETER);
  return element.getAttribute('src') ?? parameter?.getAttribute('value') ?? element.getAttribute('data') ?? '';
}

/** @type {(kind: string, element: Element, file: string) => Element} */
function playerFor(kind, element, file) {
  const player = create(kind, { controls: '', src: toLocalNow(file) });
  const setting = (/** @type {string} */ name) => getAttribute(element, name) ?? '';
  player.autoplay = element.localName === 'bgsound' || /true|1/i.test(setting('autostart') + setting('autoplay'));
  player.loop = /true|infinite|-1/i.test(setting('loop'));
  if (kind === 'video' && parseInt(setting('width'), 10)) player.width = parseInt(setting('width'), 10);
  return player;
}

/** @type {(kind: string, file: string) => Element} */
function noteFor(kind, file) {
  const note = create('span', {
    role: 'note',
    style: 'display:inline-block;padding:6px 10px;border:1px solid #888;background:#eee;color:#111;font:13px system-ui',
  });
  const link = create('a', { href: toLocalNow(file), style: 'color:#00e' });
  link.append(file.split(/[?#]/)[0].split('/').pop() ?? '');
  note.append(`No browser plays ${kind} any more. Its file is saved: `, link);
  return note;
}

/** @param {Element} element */
function replace(element) {
  const file = fileOf(element);
  const marks = [file.split(/[?#]/)[0], element.localName, getAttribute(element, 'type') ?? ''];
  const [kind] = KINDS.find(([, pattern]) => marks.some((mark) => pattern.test(mark.toLowerCase()))) ?? [];
  if (!kind || !file || !element.isConnected || !document.body) return;
  const standIn = /audio|video/.test(kind) ? playerFor(kind, element, file) : noteFor(kind, file);
  if (document.body.contains(element)) insertBefore(element.parentNode, standIn, element);
  else insertBefore(document.body, standIn, document.body.firstChild);
  // An applet whose end tag is missing holds the rest of the page.
  if (element.localName !== 'applet') remove(element);
}

export function hookPlugins() {
  const replaceAll = () => selectAll(document, 'object,embed,bgsound,applet').forEach(replace);
  always(() => listen(document, 'DOMContentLoaded', replaceAll));
}
