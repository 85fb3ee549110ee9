// Gives a page, before its scripts run, what answering its consent banner left and the styles that hide things.

import { attempt } from './base.js';
import { cookies } from './storage.js';

/** @param {{cookies?: string[], storage?: Record<string, string>, hide?: string[]}} preset as crawl.Preset has it */
export function applyPreset({ cookies: pairs = [], storage = {}, hide = [] }) {
  if (window !== top) return;
  for (const pair of pairs) cookies.byActions[pair.split('=')[0]] ??= pair;
  for (const [key, value] of Object.entries(storage)) attempt(() => localStorage.setItem(key, value));
  if (!hide.length) return;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(hide.map((selector) => `${selector}{display:none!important}`).join(''));
  document.adoptedStyleSheets.push(sheet);
}
