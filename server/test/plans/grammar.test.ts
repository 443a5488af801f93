import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { ROOT } from '../helpers';

test('the grammar gives the scopes that its fixture expects', () => {
  const runner = createRequire(import.meta.url).resolve('vscode-tmgrammar-test/dist/unit.js');
  const { status, stdout } = spawnSync(process.execPath, [runner, 'server/test/fixtures/plans/scopes.txt'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  expect(stdout).toContain('run successfuly');
  expect(status).toBe(0);
});
