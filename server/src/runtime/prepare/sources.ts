import type { FormatOptions } from '../../formats/format';
import { loadFormat } from '../../formats/index';
import { declaredColumns, nullableField, type Source } from '../../planner/sources';
import { parseSchema } from '../../spark/sql/index';
import { type Field, fieldOf, STRING } from '../../spark/types';
import type { Source as EngineSource } from '../engine/contract';
import type { StreamSpec } from '../source/file-stream';
import { TYPED_INFERENCE } from '../source/guess-format';
import { type ListedFile, listFiles, type Selection } from '../source/listing';
import { partitionColumns, partitionValueReader, sameName } from '../source/partition-folders';
import { splitMessages } from '../source/split-messages';
import { type QueryContext, sourceIdentity } from './context';
import { locateSource, type Origin } from './locate-source';
import { checkingOptions, invalid } from './needs';
import { Options } from './options';
import { readIntake, readSelection, refuseOtherAutoLoaderOptions, SAMPLE_INTAKE } from './source-options';

/** Auto Loader adds it to a schema that it infers, for what doesn't fit. Inferred from every file, all fits. */
const RESCUED_DATA = fieldOf('_rescued_data', STRING);

export interface PreparedSource extends StreamSpec {
  readonly relation: Source;
  /** Those that are not in the files come last. */
  readonly columns: readonly Field[];
  readonly reading: EngineSource;
  /** The file or folder that stands in for it. */
  readonly sample?: string;
  /** Makes its files, if the run has to. */
  readonly layOut?: () => void;
}

/** Settles where a stream or a static table is read from, and with which columns. */
export async function prepareSource(relation: Source, context: QueryContext): Promise<PreparedSource> {
  const origin = locateSource(relation, context);
  if (origin.kind === 'messages') return prepareMessages(relation, origin, context);
  const { format } = origin;
  const { semantics } = context;
  const { selection, intake, options, inference } = readOptions(relation, origin, context);
  const { files } = listFiles(selection);
  const { product } = origin;
  const declared = declaredColumns(relation) ?? product?.columns.map(nullableField);
  // Auto Loader takes from folders only the columns that the job's schema leaves open.
  const ignoresFolders = inference.isAutoLoader && declared !== undefined;
  const fromFolders = product
    ? product.partitionColumns.map((column) => declared!.find(({ name }) => name === column.name) ?? column)
    : partitionColumns(files, declared ?? [], semantics);
  const folderColumns = ignoresFolders && !fromFolders.every((column) => declared.includes(column)) ? [] : fromFolders;

  const schema = (declared ?? (await inferColumns(relation, origin, files, inference, context))).filter(
    ({ name }) => !folderColumns.some((column) => sameName(column.name, name, semantics)),
  );
  const reader = await loadFormat(format);
  checkingOptions(relation.options, relation.span, () =>
    reader.reader({ schema, columns: [...schema.keys()], options, semantics }),
  );

  const rescued = inference.isAutoLoader && !declared ? [RESCUED_DATA] : [];
  const readFolders =
    folderColumns.length < fromFolders.length ? () => [] : partitionValueReader(folderColumns, semantics);
  const toInput: StreamSpec['toInput'] = (file) => ({
    ...file,
    partitionValues: [...readFolders(file), ...rescued.map(() => null)],
  });
  // A folder that gives no value is found now, and not in the middle of the run.
  for (const file of files) toInput(file);
  const columns = [...schema, ...folderColumns, ...rescued];
  context.columns.set(sourceIdentity(relation), columns);
  const reading = { format, options, partitionColumns: columns.length - schema.length };
  return { relation, sample: origin.isSample ? origin.root : undefined, columns, reading, selection, intake, toInput };
}

function prepareMessages(
  relation: Source,
  { root, format, topic }: Origin & { kind: 'messages' },
  { scratch }: QueryContext,
): PreparedSource {
  const messagesPerBatch = new Options(relation.options).count('maxOffsetsPerTrigger');
  const folder = messagesPerBatch ? scratch.output(`${root}/messages by ${messagesPerBatch}`) : root;
  return {
    relation,
    sample: root,
    columns: declaredColumns(relation)!,
    reading: { format, options: {}, partitionColumns: 0, topic },
    selection: { root: folder, subfolders: 'nested' },
    intake: SAMPLE_INTAKE,
    toInput: (file) => ({ ...file, partitionValues: [] }),
    layOut: messagesPerBatch ? () => splitMessages(root, folder, messagesPerBatch) : undefined,
  };
}

interface Inference {
  readonly isAutoLoader: boolean;
  readonly options: FormatOptions;
  /** Auto Loader reads every column of a text format as a string, unless it is told otherwise. */
  readonly allStrings?: boolean;
  readonly hints?: readonly Field[];
}

function readOptions(
  relation: Source,
  origin: Exclude<Origin, { kind: 'messages' }>,
  context: QueryContext,
): Pick<StreamSpec, 'selection' | 'intake'> & { options: FormatOptions; inference: Inference } {
  if (origin.kind === 'standIn') {
    const selection: Selection = { root: origin.root, subfolders: 'all' };
    const maxFiles = origin.isSample ? (new Options(relation.options).count('maxFilesPerTrigger') ?? 1) : Infinity;
    const intake = { ...SAMPLE_INTAKE, maxFiles };
    const inference = { isAutoLoader: false, options: { ...origin.options, ...TYPED_INFERENCE } };
    return { selection, intake, options: origin.options, inference };
  }
  const given = new Options(relation.options);
  given.skip('path');
  const isAutoLoader = relation.format === 'cloudfiles';
  if (origin.isSample) given.skip('basePath', 'pathGlobFilter');
  const selection: Selection = origin.isSample
    ? { root: origin.root, subfolders: 'all' }
    : readSelection(given, origin, isAutoLoader, context.request.cwd);
  const intake = readIntake(given, relation, selection, context);
  const allStrings = isAutoLoader && origin.format !== 'parquet' && !given.flag('cloudFiles.inferColumnTypes');
  const hints = given.text('cloudFiles.schemaHints');
  if (isAutoLoader) refuseOtherAutoLoaderOptions(given);
  // Auto Loader expects a header where Spark's own reader doesn't.
  const defaults: FormatOptions = isAutoLoader && !relation.schema ? { header: 'true' } : {};
  const options = { ...defaults, ...context.session.readOptions, ...given.rest() };
  const inference = {
    isAutoLoader,
    allStrings,
    hints: hints === undefined ? undefined : parseSchema(hints),
    options: isAutoLoader ? { ...options, inferschema: 'true' } : options,
  };
  return { selection, intake: origin.isSample ? { ...intake, maxAgeMs: Infinity } : intake, options, inference };
}

async function inferColumns(
  relation: Source,
  origin: Origin,
  files: readonly ListedFile[],
  { isAutoLoader, options, allStrings, hints = [] }: Inference,
  { session, semantics }: QueryContext,
): Promise<Field[]> {
  if (relation.streaming && origin.kind === 'files' && !isAutoLoader && !session.infersStreamSchemas) {
    throw invalid('A stream of files needs a schema: add .schema(...) to its reader.', relation.span);
  }
  const paths = files.filter(({ size }) => size > 0).map(({ path }) => path);
  if (paths.length === 0) throw invalid(`${origin.root} has no data to infer a schema from.`, relation.span);
  const inferred = (await loadFormat(origin.format)).inferSchema(paths, options, semantics);
  const fields = allStrings ? inferred.map((field) => ({ ...field, type: STRING })) : inferred;
  const isIn = (list: readonly Field[], field: Field): Field | undefined =>
    list.find(({ name }) => sameName(name, field.name, semantics));
  return [...fields.map((field) => isIn(hints, field) ?? field), ...hints.filter((hint) => !isIn(fields, hint))].map(
    nullableField,
  );
}
