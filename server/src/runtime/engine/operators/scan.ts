import type { Batch } from '../../../columnar/column';
import { selectedCount } from '../../../columnar/column';
import type { Context } from '../../../expressions/evaluate';
import type { FileReader, Format, MalformedRecord, Split } from '../../../formats/format';
import type { ScanStep } from '../../../planner/operator';
import type { Semantics } from '../../../spark/semantics';
import { fieldOf, STRING } from '../../../spark/types';
import { constantColumn } from '../columns';
import type { InputFile, Source } from '../contract';
import { BUSY, type Stream } from '../stream';
import { messageColumns } from './messages';
import { pushedFilters } from './pushed-filters';

export interface Task {
  readonly file: InputFile;
  readonly split: Split;
}

export interface Scan {
  readonly step: ScanStep;
  readonly source: Source;
  readonly reader: FileReader;
  readonly tasks: readonly Task[];
  /** The number of its first task among those of the query. */
  readonly firstTask: number;
  readonly batchId: number;
  /** The position in `tasks` of the next one that no thread has taken. */
  claim(): number;
  onRows(count: number): void;
  onMalformed(record: MalformedRecord, task: number): void;
}

/** Every format is read into columns. For the row path, the pipeline turns them into rows. */
export function* scan(job: Scan, context: Context): Stream<Batch> {
  const { step, source, reader, tasks } = job;
  const filters = pushedFilters(step, source.partitionColumns, context);
  for (let index = job.claim(); index < tasks.length; index = job.claim()) {
    const { file, split } = tasks[index]!;
    const task = job.firstTask + index;
    const batches = filters.wantsFile(file) ? reader.read(split, (record) => job.onMalformed(record, task)) : [];
    let line = 0;
    for (const batch of batches) {
      const columns =
        source.topic === undefined
          ? [...batch.columns, ...partitionColumns(step, file, batch.length)]
          : messageColumns(step, batch, { topic: source.topic, file, batchId: job.batchId, task: index, line });
      line += batch.length;
      const rows = filters.apply({ ...batch, columns });
      job.onRows(selectedCount(rows));
      yield selectedCount(rows) > 0 ? { kind: 'rows', task, file: file.path, rows } : BUSY;
    }
    yield { kind: 'end', task };
  }
}

export function openReader(format: Format, step: ScanStep, source: Source, semantics: Semantics): FileReader {
  const { options } = source;
  if (source.topic !== undefined) {
    return format.reader({ schema: [fieldOf('value', STRING)], columns: [0], options, semantics });
  }
  const schema = step.schema.slice(0, step.schema.length - source.partitionColumns);
  return format.reader({ schema, columns: step.columns.filter((at) => at < schema.length), options, semantics });
}

export function tasksOf(reader: FileReader, files: readonly InputFile[]): Task[] {
  return files.flatMap((file) => reader.split(file.path).map((split) => ({ file, split })));
}

function partitionColumns(
  { schema, columns }: ScanStep,
  { partitionValues }: InputFile,
  length: number,
): Batch['columns'] {
  const first = schema.length - partitionValues.length;
  return columns
    .filter((at) => at >= first)
    .map((at) => constantColumn(schema[at]!.type, partitionValues[at - first] ?? null, length));
}
