import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import AdmZip from 'adm-zip';
import { expect, test } from 'vitest';
import { packageExtension } from '../../scripts/vsix';
import { folderWith, ROOT } from '../helpers';

const run = (command, args, cwd) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Runs the example in a new folder, with a command line that is installed somewhere else. */
function expectMainJobToWork(command, ...prefix) {
  const folder = folderWith();
  for (const name of ['dedup_orders.py', 'orders'])
    cpSync(join(ROOT, 'examples', name), join(folder, name), { recursive: true });
  const streamlens = (...args) => run(command, [...prefix, ...args], folder);
  expect(streamlens('check', 'dedup_orders.py')).toContain('0 problems');
  streamlens('run', 'dedup_orders.py', '--in-place');
  expect(streamlens('state', 'out/checkpoint', '--format', 'jsonl')).toContain('"key":{"order_id":"ord-1024"}');
  expect(streamlens('doctor', join(ROOT, 'examples/checkpoint'), '--format', 'json')).toContain('{');
}

function installed(source, ...options) {
  const project = folderWith({ 'package.json': '{}' });
  run('npm', ['install', '--no-audit', '--no-fund', ...options, source], project);
  return join(project, options.includes('--global') ? 'bin/streamlens' : 'node_modules/.bin/streamlens');
}

test('the .vsix is small, holds only what runs, and runs the main job', async () => {
  const folder = folderWith();
  const vsix = join(folder, 'streamlens.vsix');
  await packageExtension(vsix);
  expect(statSync(vsix).size).toBeLessThan(10_000_000);
  const zip = new AdmZip(vsix);
  const names = zip.getEntries().map(({ entryName }) => entryName);
  expect(names).toEqual(expect.arrayContaining(['extension/dist/NOTICES.txt', 'extension/client/media/icon.png']));
  expect(names.filter((name) => /\.(ts|map|node)$|node_modules|examples\/out/.test(name))).toEqual([]);
  zip.extractAllTo(folder);
  expectMainJobToWork(process.execPath, join(folder, 'extension/dist/cli.js'));
});

test('the command line works from npm pack', () => {
  const folder = folderWith();
  run('npm', ['pack', '--pack-destination', folder], ROOT);
  expectMainJobToWork(installed(join(folder, readdirSync(folder)[0])));
});

test.for([[], ['--global', '--install-links', '--prefix', '.']])(
  'the command line works from a git URL (%#)',
  (options) => {
    const commit = run('git', ['rev-parse', 'HEAD'], ROOT).trim();
    expectMainJobToWork(installed(`git+${pathToFileURL(ROOT).href}#${commit}`, ...options));
  },
);
