import { dirname, join } from 'node:path';
import { columnFinder } from '../planner/schema';
import { mayHoldStreams } from '../pyspark/detect';
import type { Job } from '../spark/job';

/** The text of a file by its path, or nothing if there is none. */
export type ReadText = (path: string) => string | undefined;

/** The job in a Python file. One without Spark gives nothing, and doesn't even load the parser. */
export async function readSourceJob(file: string, text: string, readText: ReadText): Promise<Job | undefined> {
  const readFile = (from: string, relative: string): { file: string; text: string } | undefined => {
    const path = join(dirname(from), relative);
    const imported = readText(path);
    return imported === undefined ? undefined : { file: path, text: imported };
  };
  if (!mayHoldStreams({ file, text, readFile })) return undefined;
  const { loadReader, readJob } = await import('../pyspark/read-job');
  await loadReader();
  return readJob({ file, text, readFile, columnsOf: columnFinder() });
}
