import { ByteBuffer } from '../../columnar/bytes';

/** As in Spark. Past it, the rest of the column chunk is plain. */
const DICTIONARY_BYTES = 1 << 20;
const EMPTY = 0;

/** The distinct values of a column chunk, in the plain encoding. */
export class Dictionary {
  readonly entries = new ByteBuffer();
  /** Where each entry starts, and its hash. */
  private readonly starts: number[] = [];
  private readonly hashes: number[] = [];
  /** An open-addressed table of entry numbers, counted from one. */
  private slots = new Int32Array(64);

  /** `width` is zero for values that follow their length. */
  constructor(private readonly width: number) {}

  get size(): number {
    return this.starts.length;
  }

  get isFull(): boolean {
    return this.entries.length >= DICTIONARY_BYTES;
  }

  /** The entry number of each of `count` plain values. Those that are new are added. */
  encode(values: DataView, count: number): Int32Array {
    const indices = new Int32Array(count);
    for (let i = 0, start = 0; i < count; i++) {
      const end = start + (this.width || 4 + values.getInt32(start, true));
      indices[i] = this.find(values, start, end);
      start = end;
    }
    return indices;
  }

  private find(values: DataView, start: number, end: number): number {
    const hash = hashOf(values, start, end);
    const { slots } = this;
    let slot = hash & (slots.length - 1);
    for (; slots[slot] !== EMPTY; slot = (slot + 1) & (slots.length - 1)) {
      const index = slots[slot]! - 1;
      if (this.hashes[index] === hash && startsWith(this.entries.view, this.starts[index]!, values, start, end))
        return index;
    }
    this.starts.push(this.entries.length);
    this.entries.appendRange(values, start, end);
    slots[slot] = this.hashes.push(hash);
    if (this.size * 2 > slots.length) this.grow();
    return this.size - 1;
  }

  private grow(): void {
    const slots = new Int32Array(this.slots.length * 4);
    for (let index = 0; index < this.size; index++) {
      let slot = this.hashes[index]! & (slots.length - 1);
      while (slots[slot] !== EMPTY) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = index + 1;
    }
    this.slots = slots;
  }
}

// A plain value has at least four bytes, so its last word may overlap the one before, in place of a loop over bytes.

function hashOf(values: DataView, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end - 4; at += 4) hash = mix(hash ^ values.getInt32(at, true));
  return mix(mix(hash ^ values.getInt32(end - 4, true))) & 0x3fffffff;
}

function mix(value: number): number {
  const product = Math.imul(value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function startsWith(entries: DataView, entry: number, values: DataView, start: number, end: number): boolean {
  const last = end - start - 4;
  for (let word = 0; word < last; word += 4) {
    if (entries.getInt32(entry + word, true) !== values.getInt32(start + word, true)) return false;
  }
  return entries.getInt32(entry + last, true) === values.getInt32(start + last, true);
}
