import {
  allocateValues,
  allValid,
  type Batch,
  type Column,
  type FixedColumn,
  type FixedValues,
  isValid,
  setNull,
  stride,
} from './column';

/** The batch with only its selected rows. It copies unless every row is selected. */
export function compact(batch: Batch): Batch {
  const { selection } = batch;
  if (!selection) return batch;
  const columns = selection.length === batch.length ? batch.columns : batch.columns.map((c) => gather(c, selection));
  return { length: selection.length, columns, selection: null };
}

/** A copy of the given rows, in that order. Rows may repeat, and -1 gives a null. */
export function gather(column: Column, rows: Int32Array): Column {
  const base = { type: column.type, length: rows.length, validity: gatherValidity(column.validity, rows) };
  switch (column.layout) {
    case 'fixed':
      return { ...base, layout: 'fixed', values: gatherValues(column, rows) };
    case 'bytes': {
      const offsets = gatherOffsets(column.offsets, rows);
      return { ...base, layout: 'bytes', offsets, bytes: gatherBytes(column.bytes, column.offsets, rows, offsets) };
    }
    case 'list': {
      const offsets = gatherOffsets(column.offsets, rows);
      const members = new Int32Array(offsets[rows.length]!);
      for (let i = 0; i < rows.length; i++) {
        for (let to = offsets[i]!; to < offsets[i + 1]!; to++)
          members[to] = column.offsets[rows[i]!]! + to - offsets[i]!;
      }
      return { ...base, layout: 'list', offsets, elements: gather(column.elements, members) };
    }
    case 'struct':
      return { ...base, layout: 'struct', fields: column.fields.map((field) => gather(field, rows)) };
  }
}

function gatherValidity(validity: Uint8Array | null, rows: Int32Array): Uint8Array | null {
  let result: Uint8Array | null = null;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    if (row < 0 || !isValid(validity, row)) setNull((result ??= allValid(rows.length)), i);
  }
  return result;
}

function gatherValues({ type, values }: FixedColumn, rows: Int32Array): FixedValues {
  const result = allocateValues(type, rows.length);
  const words = stride(type);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    if (row >= 0) for (let word = 0; word < words; word++) result[i * words + word] = values[row * words + word]!;
  }
  return result;
}

function gatherOffsets(offsets: Int32Array, rows: Int32Array): Int32Array {
  const result = new Int32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    result[i + 1] = result[i]! + (row < 0 ? 0 : offsets[row + 1]! - offsets[row]!);
  }
  return result;
}

function gatherBytes(bytes: Uint8Array, offsets: Int32Array, rows: Int32Array, targets: Int32Array): Uint8Array {
  const result = new Uint8Array(targets[rows.length]!);
  for (let i = 0; i < rows.length; i++) {
    if (rows[i]! < 0) continue;
    for (let to = targets[i]!, from = offsets[rows[i]!]!; to < targets[i + 1]!; ) result[to++] = bytes[from++]!;
  }
  return result;
}
