import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// What the benchmarks drive, and where they keep their data.

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CACHE = join(ROOT, '.cache');
export const CLI = join(ROOT, 'dist', 'cli.js');
export const WORKER = join(ROOT, 'dist', 'worker.js');

/** Options for Node, with which a process writes its use of resources to its descriptor 3 when it exits. */
export const REPORT_USAGE = ['--require', join(ROOT, 'server/bench/runtime/usage.cjs')];
