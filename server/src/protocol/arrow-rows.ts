import { type Data, makeData, RecordBatch, Table, tableFromIPC, tableToIPC, Utf8 } from 'apache-arrow';
import { fromUtf8, toUtf8 } from '../base/utf8';
import type { Cell } from './table';

const NEWLINE = 0x0a;

/** An Arrow IPC stream with a column of JSON text for each column of the rows. */
export function rowsToArrow(rows: readonly (readonly Cell[])[]): Uint8Array {
  const columns = (rows[0] ?? []).map((_, column) => [column, jsonColumn(rows.map((row) => row[column] ?? null))]);
  return tableToIPC(new Table(new RecordBatch(Object.fromEntries(columns))), 'stream');
}

export function rowsFromArrow(bytes: Uint8Array): Cell[][] {
  return tableFromIPC(bytes).batches.flatMap((batch) => {
    const columns = batch.data.children.map(parseColumn);
    return Array.from({ length: batch.numRows }, (_, row) => columns.map((cells) => cells[row] ?? null));
  });
}

/** Each value ends in a newline, which JSON text never holds, so that a column is encoded and parsed in one call. */
function jsonColumn(cells: readonly Cell[]): Data<Utf8> {
  const data = toUtf8(`${cells.map((cell) => JSON.stringify(cell)).join('\n')}\n`);
  const valueOffsets = new Int32Array(cells.length + 1);
  for (let position = 0, row = 0; position < data.length; position++) {
    if (data[position] === NEWLINE) valueOffsets[++row] = position + 1;
  }
  return makeData({ type: new Utf8(), length: cells.length, nullCount: 0, valueOffsets, data });
}

function parseColumn({ values, valueOffsets, length }: Data): Cell[] {
  const lines = fromUtf8(values.subarray(0, valueOffsets[length] - 1));
  return JSON.parse(`[${lines.replaceAll('\n', ',')}]`) as Cell[];
}
