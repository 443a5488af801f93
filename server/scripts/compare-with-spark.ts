// Runs random jobs on real Spark 4.1 and on both of Streamlens' paths, and compares rows, counters and state.
// Usage: tsx server/scripts/compare-with-spark.ts [JOBS [FIRST_SEED]]. Spark's answers are kept in .cache/.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeError } from '../src/base/errors';
import { ROOT } from '../test/helpers';
import { startSpark, type WarmSpark } from '../test/oracle/warm-spark';
import { randomCase } from '../test/runtime/random-jobs';
import { type JobCase, type Runner, replay, storedState } from '../test/runtime/replay';
import { rowPath, vectorized } from '../test/runtime/runners';

const ANSWERS = join(ROOT, '.cache/spark-answers');
const [jobs = 300, firstSeed = 0] = process.argv.slice(2).map(Number);

const folder = mkdtempSync(join(tmpdir(), 'streamlens-'));
let spark: WarmSpark | undefined;
let differing = 0;
mkdirSync(ANSWERS, { recursive: true });
for (let seed = firstSeed; seed < firstSeed + jobs; seed++) {
  const jobCase = randomCase(seed);
  const expected = await sparkAnswer(jobCase);
  const differences: string[] = [];
  for (const [path, runner] of Object.entries({ vectorized, rowPath })) {
    const actual = await answerOf(jobCase, folder, runner);
    const missing = expected.filter((line) => !actual.includes(line));
    const extra = actual.filter((line) => !expected.includes(line));
    if (actual.join('\n') === expected.join('\n')) continue;
    differences.push(
      `  ${path}:`,
      ...missing.slice(0, 2).map((line) => `    Spark: ${line}`),
      ...extra.slice(0, 2).map((line) => `    ours:  ${line}`),
    );
  }
  if (differences.length === 0) continue;
  differing++;
  console.log([`Seed ${seed} differs:`, ...differences].join('\n'));
}
await spark?.stop();
rmSync(folder, { recursive: true });
console.log(`${jobs - differing} of ${jobs} jobs agree with Spark.`);
process.exitCode = differing === 0 ? 0 : 1;

async function sparkAnswer(jobCase: JobCase): Promise<string[]> {
  const file = join(ANSWERS, `${createHash('sha256').update(JSON.stringify(jobCase)).digest('hex')}.json`);
  if (!existsSync(file)) {
    spark ??= startSpark('4.1');
    writeFileSync(file, JSON.stringify(await answerOf(jobCase, spark.folder, spark.run)));
  }
  return JSON.parse(readFileSync(file, 'utf8')) as string[];
}

/** One line for each row, batch and entry of state. */
async function answerOf(jobCase: JobCase, folder: string, runner: Runner): Promise<string[]> {
  try {
    const steps = await replay(jobCase, folder, [runner]);
    const lines = steps.flatMap(({ rows, batches }, step) =>
      [...batches.map((batch) => JSON.stringify(batch)), ...rows].map((line) => `run ${step}: ${line}`),
    );
    return [...lines, ...storedState(folder)];
  } catch (error) {
    return [`failed: ${describeError(error).slice(0, 500)}`];
  }
}
