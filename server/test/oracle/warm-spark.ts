import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { SparkVersion } from '../../src/spark/semantics';
import { ROOT } from '../helpers';
import type { Progress, Runner } from '../runtime/replay';

export interface WarmSpark {
  /** The one folder in which it runs jobs. */
  readonly folder: string;
  readonly run: Runner;
  stop(): Promise<void>;
}

/** The environment in which `python` and `spark-submit` are those of this version. */
export function sparkEnvironment(version: SparkVersion): NodeJS.ProcessEnv {
  const variable = `SPARK_${version.replace('.', '')}_PYTHON`;
  const python = process.env[variable];
  if (!python) throw new Error(`Set ${variable} to a Python that has pyspark ${version}.`);
  return { ...process.env, SPARK_HOME: undefined, PATH: `${dirname(python)}${delimiter}${process.env.PATH}` };
}

export function startSpark(version: SparkVersion): WarmSpark {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'streamlens-spark-')));
  const child = spawn('python', [join(ROOT, 'server/test/oracle/job-server.py')], {
    cwd: folder,
    env: { ...sparkEnvironment(version), LC_ALL: 'C.UTF-8' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    folder,
    async run() {
      child.stdin.write('job.py\n');
      const { value, done } = await answers.next();
      if (done) throw new Error(`Spark ${version} ended.`);
      const { progress, error } = JSON.parse(value) as { progress: Progress[]; error?: string };
      if (error !== undefined) throw new Error(error);
      return progress;
    },
    async stop() {
      child.stdin.end();
      await once(child, 'close');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
