import type { Encoding } from 'hyparquet';
import { deltaBinaryUnpack, deltaByteArray, deltaLengthByteArray } from 'hyparquet/src/delta.js';
import { ByteBuffer, viewOf } from '../../columnar/bytes';
import { decodeHybrid } from './hybrid';
import type { StoredLeaf } from './stored-schema';

/** Values as the file has them, back to back and without nulls. */
export class RawValues {
  count = 0;
  readonly data: ByteBuffer;
  /** For values of varying length: where each starts, and where the last ends. */
  offsets: Int32Array;

  constructor(
    readonly width: number,
    expectedCount: number,
    expectedBytes: number,
  ) {
    this.data = new ByteBuffer(width === 0 ? expectedBytes : width * expectedCount);
    this.offsets = new Int32Array(width === 0 ? expectedCount + 1 : 0);
  }

  /** Appends `count` values in the plain encoding, from `start` on, and returns where they end. */
  appendPlain(source: DataView, start: number, count: number): number {
    const { width, data } = this;
    if (width > 0) {
      if (start + count * width > source.byteLength) throw new Error('a page ends too early');
      data.appendRange(source, start, start + count * width);
      this.count += count;
      return start + count * width;
    }
    const offsets = this.offsetsFor(count);
    let from = start;
    for (const last = this.count + count; this.count < last; ) {
      const end = from + 4 + source.getUint32(from, true);
      if (end > source.byteLength) throw new Error('a page ends too early');
      data.appendRange(source, from + 4, end);
      offsets[++this.count] = data.length;
      from = end;
    }
    return from;
  }

  /** Appends the dictionary's entries that `indices` name. */
  appendEntries(dictionary: RawValues, indices: Int32Array): void {
    const { width, data } = this;
    const { view, offsets: entries, count: size } = dictionary;
    const offsets = width === 0 ? this.offsetsFor(indices.length) : undefined;
    for (let i = 0; i < indices.length; i++) {
      const index = indices[i]!;
      if (index >>> 0 >= size) throw new Error('a page names an entry that its dictionary lacks');
      if (offsets) {
        data.appendRange(view, entries[index]!, entries[index + 1]!);
        offsets[this.count + i + 1] = data.length;
      } else data.appendRange(view, index * width, (index + 1) * width);
    }
    this.count += indices.length;
  }

  get view(): DataView {
    return this.data.view;
  }

  start(index: number): number {
    return this.width === 0 ? this.offsets[index]! : index * this.width;
  }

  private offsetsFor(count: number): Int32Array {
    if (this.count + count >= this.offsets.length) {
      const offsets = new Int32Array((this.count + count) * 2 + 1);
      offsets.set(this.offsets);
      this.offsets = offsets;
    }
    return this.offsets;
  }
}

/** Appends a page's next `count` values. */
export type ValueCursor = (target: RawValues, count: number) => void;

/** `total` is how many values the page has, nulls aside. */
export function valueCursor(
  leaf: StoredLeaf,
  encoding: Encoding,
  bytes: Uint8Array,
  total: number,
  dictionary: () => RawValues,
): ValueCursor {
  if (total === 0) return () => {};
  let position = 0;
  if (encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY') {
    const entries = dictionary();
    const indices = new Int32Array(total);
    decodeHybrid(bytes.subarray(1), bytes[0] ?? 0, indices);
    return (target, count) => target.appendEntries(entries, indices.subarray(position, (position += count)));
  }
  const plain = viewOf(toPlain(leaf, encoding, bytes, total));
  return (target, count) => {
    position = target.appendPlain(plain, position, count);
  };
}

/** The page's values in the plain encoding, but with a byte for each boolean. */
function toPlain({ physical, width }: StoredLeaf, encoding: Encoding, bytes: Uint8Array, count: number): Uint8Array {
  const reader = { view: viewOf(bytes), offset: 0 };
  switch (encoding) {
    case 'PLAIN':
      return physical === 'BOOLEAN' ? unpackBits(bytes, count) : bytes;
    case 'RLE': {
      const booleans = new Int32Array(count);
      decodeHybrid(bytes.subarray(4), 1, booleans);
      return new Uint8Array(booleans);
    }
    case 'DELTA_BINARY_PACKED': {
      const integers = physical === 'INT32' ? new Int32Array(count) : new BigInt64Array(count);
      deltaBinaryUnpack(reader, count, integers);
      return new Uint8Array(integers.buffer);
    }
    case 'DELTA_LENGTH_BYTE_ARRAY':
    case 'DELTA_BYTE_ARRAY': {
      const values: Uint8Array[] = [];
      (encoding === 'DELTA_BYTE_ARRAY' ? deltaByteArray : deltaLengthByteArray)(reader, count, values);
      if (reader.offset > bytes.length) throw new Error('a page ends too early');
      const plain = new ByteBuffer(bytes.length);
      for (const value of values) {
        if (width === 0) plain.appendInt32(value.length);
        plain.append(value);
      }
      return plain.contents();
    }
    case 'BYTE_STREAM_SPLIT': {
      if (count * width > bytes.length) throw new Error('a page ends too early');
      const plain = new Uint8Array(count * width);
      for (let part = 0; part < width; part++)
        for (let i = 0; i < count; i++) plain[i * width + part] = bytes[part * count + i]!;
      return plain;
    }
    default:
      throw new Error(`its encoding, ${encoding}, is not supported`);
  }
}

function unpackBits(bits: Uint8Array, count: number): Uint8Array {
  const bytes = new Uint8Array(Math.min(count, bits.length * 8));
  for (let i = 0; i < bytes.length; i++) bytes[i] = (bits[i >> 3]! >> (i & 7)) & 1;
  return bytes;
}
