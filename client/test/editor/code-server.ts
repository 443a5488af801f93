import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageExtension } from '../../../server/scripts/vsix';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.enableExperiments': false,
  'workbench.reduceMotion': 'on',
  // The browser's colour scheme then picks the theme, which is how screenshots change it.
  'window.autoDetectColorScheme': true,
  'window.autoDetectHighContrast': true,
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'editor.cursorBlinking': 'solid',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.ignoreRecommendations': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
};

export interface CodeServer {
  url: string;
  stop(): void;
}

/** Starts code-server in a new home, with the packaged extension or, for development, with this checkout. */
export async function startCodeServer({ packaged = true, trusted = true } = {}): Promise<CodeServer> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'streamlens-editor-')));
  mkdirSync(join(home, 'data/User'), { recursive: true });
  writeFileSync(join(home, 'data/User/settings.json'), JSON.stringify(SETTINGS));

  const program = process.env.CODE_SERVER ?? 'code-server';
  const env = {
    ...process.env,
    // The launcher runs the first `node` on PATH, and needs the one beside it.
    PATH: (process.env.CODE_SERVER ? dirname(program) + delimiter : '') + process.env.PATH,
    EXTENSIONS_GALLERY: '{}',
    HOME: home,
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_DATA_HOME: join(home, 'share'),
  };
  const folders = ['--user-data-dir', join(home, 'data'), '--extensions-dir', join(home, 'extensions')];

  if (packaged) {
    const packagePath = join(home, 'streamlens.vsix');
    await packageExtension(packagePath);
    execFileSync(program, [...folders, '--install-extension', packagePath], { env });
  }

  const flags = [
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
  ];
  if (trusted) flags.push('--disable-workspace-trust');
  const child = spawn(program, [...folders, ...flags], { env, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  const url = await new Promise<string>((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (code) => reject(new Error(`code-server exited with ${code} before it listened`)));
    child.stdout.on('data', (text) => {
      const address = /listening on (http:\S+)/.exec(String(text))?.[1];
      if (address) resolve(address);
    });
  });
  return {
    url,
    stop() {
      process.kill(-child.pid!, 'SIGKILL');
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
