import { withRoom } from '../../../base/typed-arrays';
import { type Batch, type Column, isValid } from '../../../columnar/column';
import { gather } from '../../../columnar/gather';
import type { Bound } from '../../../expressions/bound';
import type { Context } from '../../../expressions/evaluate';
import { compileVector } from '../../../expressions/vector';
import { BATCH_ROWS } from '../../../formats/format';
import { KeyTable } from '../../../spark/key-table';
import { encodeColumnKeys } from '../keys/encode-columns';
import { KeyBatch } from '../keys/key-batch';
import { groupByNumber } from '../keys/lookup';
import { withoutSignedZeros } from '../keys/signed-zero';
import { firstNumbers, rowsWhere, select, selectedRows } from '../selection';
import { type Transform } from '../stream';
import type { JoinRules } from './join';

export interface ColumnTable {
  readonly columns: readonly Column[];
  readonly keys: KeyTable;
  /** The rows with key `id` are `rows[bounds[id]]` up to `rows[bounds[id + 1]]`. */
  readonly rows: Int32Array;
  readonly bounds: Int32Array;
}

/** Rows of the two sides that go together, ascending on the probing side. -1 stands for a row of nulls. */
interface Pairs {
  readonly probe: Int32Array;
  readonly build: Int32Array;
}

const keyBatch = new KeyBatch();

export function buildColumnTable(batch: Batch, rules: JoinRules, context: Context): ColumnTable {
  const keyColumns = compileKeys(rules.buildKeys, context)(batch);
  const keyed = selectedRows(batch).filter((row) => keyColumns.every((column) => isValid(column.validity, row)));
  const keys = new KeyTable();
  const ids = new Int32Array(keyed.length);
  for (let first = 0; first < keyed.length; first += BATCH_ROWS) {
    encodeColumnKeys(keyColumns, keyed.subarray(first, first + BATCH_ROWS), keyBatch);
    const { view, offsets, hashes, count } = keyBatch;
    for (let i = 0; i < count; i++)
      ids[first + i] = keys.add(view, offsets[i]!, offsets[i + 1]! - offsets[i]!, hashes[i]);
  }
  const order = new Int32Array(keyed.length);
  const bounds = new Int32Array(keys.size + 1);
  groupByNumber(ids, ids.length, order, bounds);
  return { columns: batch.columns, keys, rows: order.map((position) => keyed[position]!), bounds };
}

export function joinColumns(table: ColumnTable, rules: JoinRules, context: Context): Transform<Batch> {
  const keysOf = compileKeys(rules.probeKeys, context);
  const condition = rules.condition && compileVector(rules.condition, context);
  const gatherPairs = (batch: Batch, { probe, build }: Pairs): Batch => {
    const probed = batch.columns.map((column) => gather(column, probe));
    const built = table.columns.map((column) => gather(column, build));
    return { length: probe.length, columns: rules.arrange(probed, built), selection: null };
  };
  const meetingCondition = (batch: Batch, pairs: Pairs): Pairs => {
    if (!condition || pairs.probe.length === 0) return pairs;
    const kept = rowsWhere(condition(gatherPairs(batch, pairs)), firstNumbers(pairs.probe.length));
    return { probe: kept.map((pair) => pairs.probe[pair]!), build: kept.map((pair) => pairs.build[pair]!) };
  };

  return function* (batch) {
    const rows = selectedRows(batch);
    const ids = findKeys(table.keys, keysOf(batch), rows);
    for (let first = 0, end = 0; first < rows.length; first = end) {
      end = endOfChunk(table, ids, first);
      const part = rows.subarray(first, end);
      const matches = meetingCondition(batch, pairUp(table, part, ids.subarray(first, end)));
      const pairs = rules.matched === 'pairs' && !rules.keepsUnmatched ? matches : applyRules(rules, part, matches);
      if (rules.matched !== 'pairs') yield select(batch, pairs.probe);
      else if (part.length < rows.length || repeatsRows(pairs.probe)) yield gatherPairs(batch, pairs);
      else {
        // No row has two matches, as with most reference tables, so the stream's columns stay as they are.
        const partners = partnersByRow(pairs, batch.length);
        const built = table.columns.map((column) => gather(column, partners));
        yield select({ ...batch, columns: rules.arrange(batch.columns, built) }, pairs.probe);
      }
    }
  };
}

function compileKeys(keys: readonly Bound[], context: Context): (batch: Batch) => Column[] {
  const kernels = keys.map((key) => compileVector(key, context));
  return (batch) => kernels.map((kernel) => withoutSignedZeros(kernel(batch)));
}

/** The table holds no key with a null in it, so such a key finds nothing. */
function findKeys(table: KeyTable, columns: readonly Column[], rows: Int32Array): Int32Array {
  encodeColumnKeys(columns, rows, keyBatch);
  const { view, offsets, hashes } = keyBatch;
  const ids = new Int32Array(rows.length);
  for (let i = 0; i < ids.length; i++) ids[i] = table.find(view, offsets[i]!, offsets[i + 1]! - offsets[i]!, hashes[i]);
  return ids;
}

/** How far the probing rows go before their pairs fill a chunk. One match each never does. */
function endOfChunk({ bounds, rows, keys }: ColumnTable, ids: Int32Array, first: number): number {
  if (rows.length === keys.size) return ids.length;
  let end = first;
  for (let extra = 0; end < ids.length && extra < BATCH_ROWS; end++) {
    const id = ids[end]!;
    if (id >= 0) extra += bounds[id + 1]! - bounds[id]! - 1;
  }
  return end;
}

function pairUp(table: ColumnTable, rows: Int32Array, ids: Int32Array): Pairs {
  let probe = new Int32Array(rows.length);
  let build = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    const id = ids[i]!;
    if (id < 0) continue;
    for (let at = table.bounds[id]!, end = table.bounds[id + 1]!; at < end; at++, count++) {
      if (count === probe.length) [probe, build] = [withRoom(probe, count + 1), withRoom(build, count + 1)];
      probe[count] = rows[i]!;
      build[count] = table.rows[at]!;
    }
  }
  return { probe: probe.subarray(0, count), build: build.subarray(0, count) };
}

function applyRules({ matched, keepsUnmatched }: JoinRules, rows: Int32Array, matches: Pairs): Pairs {
  const probe = new Int32Array(rows.length + matches.probe.length);
  const build = new Int32Array(probe.length).fill(-1);
  let count = 0;
  for (let i = 0, match = 0; i < rows.length; i++) {
    const row = rows[i]!;
    const firstMatch = match;
    for (; match < matches.probe.length && matches.probe[match] === row; match++) {
      if (matched !== 'pairs') continue;
      probe[count] = row;
      build[count++] = matches.build[match]!;
    }
    if (match === firstMatch ? keepsUnmatched : matched === 'itself') probe[count++] = row;
  }
  return { probe: probe.subarray(0, count), build: build.subarray(0, count) };
}

function repeatsRows(rows: Int32Array): boolean {
  for (let i = 1; i < rows.length; i++) if (rows[i] === rows[i - 1]) return true;
  return false;
}

function partnersByRow({ probe, build }: Pairs, length: number): Int32Array {
  if (probe.length === length) return build;
  const partners = new Int32Array(length).fill(-1);
  for (let pair = 0; pair < probe.length; pair++) partners[probe[pair]!] = build[pair]!;
  return partners;
}
