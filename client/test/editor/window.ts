import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { PATIENCE, Workbench } from './workbench';

export interface EditorWindow {
  workbench: Workbench;
  /** Breaches of a page's content security policy, and errors that a page of ours did not catch. */
  faults: string[];
  close(): Promise<void>;
}

/** Opens a new, empty workspace in Chromium. With a checkout, the window loads the extension from there. */
export async function openWindow(url: string, checkout?: string): Promise<EditorWindow> {
  const folder = join(realpathSync(mkdtempSync(join(tmpdir(), 'streamlens-'))), 'workspace');
  mkdirSync(folder);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome'),
    ignoreDefaultArgs: ['--hide-scrollbars'],
    args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    colorScheme: 'dark',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(PATIENCE);

  const faults: string[] = [];
  page.on('console', (message) => {
    if (/Content Security Policy/i.test(message.text())) faults.push(message.text());
  });
  page.on('pageerror', (error) => {
    if (error.stack?.includes('dist/webviews')) faults.push(error.stack);
  });

  const query = new URLSearchParams({ folder });
  if (checkout) {
    const address = `vscode-remote://${new URL(url).host}${checkout}`;
    query.set('payload', JSON.stringify([['extensionDevelopmentPath', address]]));
  }
  await page.goto(`${url}?${query}`);
  await page.locator('.explorer-folders-view').waitFor();
  return {
    workbench: new Workbench(page, folder),
    faults,
    async close() {
      // Leaving the page ends its extension host, which would otherwise wait hours for it to come back.
      await page.goto('about:blank').catch(() => {});
      await browser.close();
      rmSync(dirname(folder), { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const program = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!program) throw new Error(`None of ${names.join(', ')} is on PATH. Install one, or set CHROMIUM.`);
  return program;
}
