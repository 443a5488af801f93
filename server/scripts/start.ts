import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { packageExtension, VSIX } from './vsix';

const JOB = 'examples/dedup_orders.py';

rmSync('examples/out', { recursive: true, force: true });
streamlens('check', JOB);
streamlens('run', JOB, '--in-place');
streamlens('state', 'examples/out/checkpoint');

console.log();
await packageExtension(VSIX);
console.log(`\nTo install the extension:\n\n  code --install-extension "${resolve(VSIX)}"\n`);

function streamlens(...args: string[]): void {
  console.log(`\n$ streamlens ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, ['dist/cli.js', ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
