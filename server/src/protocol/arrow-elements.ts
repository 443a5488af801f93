import { makeData, RecordBatch, Table, tableFromIPC, tableToIPC, Utf8 } from 'apache-arrow';
import { fromUtf8, toUtf8 } from '../base/utf8';

const NEWLINE = 0x0a;

/**
 * An Arrow IPC stream with one column of JSON text. Each value ends in a newline, which JSON text never holds,
 * so that the whole column is encoded in one call and parsed in another.
 */
export function toArrow(elements: readonly unknown[]): Uint8Array {
  const data = toUtf8(elements.map((element) => `${JSON.stringify(element)}\n`).join(''));
  const valueOffsets = new Int32Array(elements.length + 1);
  for (let row = 0; row < elements.length; row++) valueOffsets[row + 1] = data.indexOf(NEWLINE, valueOffsets[row]) + 1;
  const element = makeData({ type: new Utf8(), length: elements.length, nullCount: 0, valueOffsets, data });
  return tableToIPC(new Table(new RecordBatch({ element })), 'stream');
}

export function fromArrow(bytes: Uint8Array): unknown[] {
  const column = tableFromIPC<{ element: Utf8 }>(bytes).getChild('element')?.data[0];
  if (!column?.length) return [];
  const lines = fromUtf8(column.values.subarray(0, column.valueOffsets[column.length]! - 1));
  return JSON.parse(`[${lines.replaceAll('\n', ',')}]`) as unknown[];
}
