import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Events } from './cases';

/** One batch's report, in the shape of Spark's `StreamingQueryProgress`. */
export interface Progress {
  readonly numInputRows: number;
  readonly stateOperators: readonly Record<string, unknown>[];
}

interface Calls {
  write_events(args: Events & { folder: string }): null;
  run_spark(args: { job: string }): { seconds: number; progress: Progress[] };
  run_duckdb(args: { statements: string[] }): number;
  describe_output(args: { folder: string }): { digest: string; bytes: number };
}

export type SparkSettings = 'tuned' | 'default';

export function sparkPython(): string {
  const python = process.env.SPARK_41_PYTHON;
  if (python) return python;
  throw new Error('Set SPARK_41_PYTHON to a Python that has pyspark 4.1, pyarrow and duckdb.');
}

/** The Python process that holds the warm Spark, and DuckDB. */
export class Peers {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly answers: AsyncIterator<string>;
  private messages = '';

  constructor(settings: SparkSettings) {
    this.child = spawn(sparkPython(), [fileURLToPath(new URL('peers.py', import.meta.url)), settings]);
    this.answers = createInterface(this.child.stdout)[Symbol.asyncIterator]();
    this.child.stderr.on('data', (text: Buffer) => (this.messages = `${this.messages}${text.toString()}`.slice(-4000)));
  }

  async call<Name extends keyof Calls>(name: Name, args: Parameters<Calls[Name]>[0]): Promise<ReturnType<Calls[Name]>> {
    this.child.stdin.write(`${JSON.stringify({ name, args })}\n`);
    const answer = await this.answers.next();
    if (answer.done) throw new Error(`${name} failed:\n${this.messages}`);
    return JSON.parse(answer.value) as ReturnType<Calls[Name]>;
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    if (this.child.exitCode === null) await once(this.child, 'exit');
  }
}
