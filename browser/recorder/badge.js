// Shows a person that they are being recorded, and lets them pause.

/** @param {object} message as browser.recording.hear takes it */
export function tell(message) {
  /** @type {any} */ (window).__sitekeepTell(JSON.stringify(message));
}

export const badge = document.createElement('sitekeep-recorder');
const badgeButton = document.createElement('button');

/** @param {boolean} paused */
function showPaused(paused) {
  badgeButton.textContent = paused ? '❚❚ Paused · Resume recording' : '● Recording · Pause';
  badgeButton.style.background = paused ? '#4a5558' : '#b3261e';
  badge.ariaLabel = paused ? 'sitekeep is paused' : 'sitekeep is recording';
}

/** Puts the badge in the top layer, beside the body. A page may have thrown it out, as document.open() does. */
function showBadge() {
  if (badge.isConnected || !document.documentElement) return;
  document.documentElement.append(badge);
  badge.showPopover();
  tell({ badge: true });
}

if (window === top && badge instanceof HTMLElement) {
  Object.assign(window, { showPaused });
  badge.popover = 'manual';
  badge.style.cssText = 'all:initial;position:fixed;inset:auto 12px 12px auto';
  badgeButton.style.cssText =
    'font:600 14px system-ui,sans-serif;color:#fff;padding:9px 16px;border:2px solid #fff;border-radius:20px;' +
    'box-shadow:0 2px 8px #0006;cursor:pointer';
  badgeButton.addEventListener('click', (event) => event.isTrusted && tell({ toggle: true }));
  badge.attachShadow({ mode: 'closed' }).append(badgeButton);
  document.addEventListener('DOMContentLoaded', showBadge);
  setInterval(() => document.readyState !== 'loading' && showBadge(), 500);
}
