// Gives a page the items that a recorded session left in its storage, before the page's own scripts run.

try {
  for (const [area, items] of Object.entries(SESSION_STORAGE[location.origin] ?? {})) {
    const storage = area === 'localStorage' ? localStorage : sessionStorage;
    for (const [key, value] of Object.entries(items)) {
      if (storage.getItem(key) === null) storage.setItem(key, value);
    }
  }
} catch {
  // A sandboxed frame has no storage.
}
