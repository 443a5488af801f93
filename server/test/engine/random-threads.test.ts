import { expect, test } from 'vitest';
import { folderWith } from '../helpers';
import { randomCase } from '../runtime/random-jobs';
import { replay, storedState } from '../runtime/replay';
import { runnerWith } from '../runtime/runners';

const JOBS = Number(process.env.RANDOM_JOBS ?? 4);

test.each(Array.from({ length: JOBS }, (_, seed) => seed))(
  'random job %i gives the same rows, counters and state on any number of threads',
  async (seed) => {
    const random = randomCase(1000 + seed);
    // Batches of several files give every thread a task, and an interleaving that could change the winner.
    const files = Object.entries(Object.assign({}, ...random.steps.map((step) => step.files)));
    const pieces = files.flatMap(([name, text]) =>
      name.startsWith('in') ? [0, 1, 2].map((copy) => [name.replace('/', `/${copy}-`), text]) : [[name, text]],
    );
    const job = random.job.replaceAll(/"maxFilesPerTrigger", \d+/g, '"maxFilesPerTrigger", 5');
    const outcome = async (threads: number, rowPath: boolean) => {
      const folder = folderWith();
      const steps = [{ files: Object.fromEntries(pieces) }];
      const results = await replay({ ...random, job, steps }, folder, [
        runnerWith({ sparkVersion: '4.1', threads, rowPath }),
      ]);
      return { results, state: storedState(folder) };
    };
    expect(await outcome(2 + (seed % 3), seed % 2 === 1)).toEqual(await outcome(1, false));
  },
);
