// peer.mjs ADDRESS FOLDER copies a site with website-scraper and its Puppeteer plugin, which
// scripts/install-bench-peers installs.
import { execSync } from 'node:child_process';
import { createRequire } from 'node:module';

const [address, directory] = process.argv.slice(2);
const peers = createRequire(new URL('../../.tools/peers/', import.meta.url));
const [{ default: scrape }, { default: Plugin }] = await Promise.all(
  ['website-scraper', 'website-scraper-puppeteer'].map((name) => import(peers.resolve(name))),
);
const executablePath = execSync('command -v chromium-headless-shell || command -v chromium || command -v google-chrome')
  .toString()
  .trim();

await scrape({
  urls: [address],
  directory,
  recursive: true,
  urlFilter: (url) => url.startsWith(address),
  requestConcurrency: 6,
  filenameGenerator: 'bySiteStructure',
  plugins: [
    new Plugin({
      launchOptions: { executablePath, headless: 'shell', args: process.getuid?.() === 0 ? ['--no-sandbox'] : [] },
    }),
  ],
});
