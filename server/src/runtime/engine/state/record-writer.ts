import { copyBytes } from '../../../base/typed-arrays';
import type { KeyTable } from '../../../spark/key-table';
import type { StateSettings } from '../contract';

const BUFFER_BYTES = 16 * 1024;
/** Both dedups store an UnsafeRow of one field. */
const VALUE_BYTES = 16;
/** All of a record but its key. */
const MOST_OVERHEAD = VALUE_BYTES + 10;
/** In place of a value's length it deletes the key, and in place of a key's it ends the file. */
const NO_LENGTH = -1;

/** Spells changes to a dedup's state as the records of a delta, a snapshot or a RocksDB changelog. */
export class RecordWriter {
  private capacity = BUFFER_BYTES;
  private view = new DataView(new ArrayBuffer(this.capacity));
  private length = 0;
  /** RocksDB puts a zero byte, its encoding's version, before each row. */
  private readonly prefix: number;

  /** `emit` must be done with its bytes when it returns. */
  constructor(
    provider: StateSettings['provider'],
    private readonly emit: (bytes: Uint8Array) => void,
  ) {
    this.prefix = provider === 'rocksdb' ? 1 : 0;
  }

  /** A key's value is the long at its id in `longs`, or without them a null. */
  put(table: KeyTable, ids: Int32Array, longs: Int32Array | undefined): void {
    const { prefix } = this;
    for (let i = 0; i < ids.length; i++) {
      const id = ids[i]!;
      const at = this.writeKey(table, id);
      const { view } = this;
      const value = at + 4 + prefix;
      view.setInt32(at, VALUE_BYTES + prefix);
      view.setUint8(at + 4, 0);
      view.setInt32(value, longs ? 0 : 1, true);
      view.setInt32(value + 4, 0, true);
      view.setInt32(value + 8, longs ? longs[id * 2]! : 0, true);
      view.setInt32(value + 12, longs ? longs[id * 2 + 1]! : 0, true);
      this.length = value + VALUE_BYTES;
    }
  }

  delete(table: KeyTable, ids: Int32Array): void {
    for (let i = 0; i < ids.length; i++) {
      const at = this.writeKey(table, ids[i]!);
      this.view.setInt32(at, NO_LENGTH);
      this.length = at + 4;
    }
  }

  end(): void {
    this.flush(4);
    this.view.setInt32(0, NO_LENGTH);
    this.length = 4;
    this.flush(0);
  }

  /** Starts a record, and returns where its value's length goes. */
  private writeKey(table: KeyTable, id: number): number {
    const start = table.keyStart(id);
    const length = table.keyLength(id);
    if (this.length + length + MOST_OVERHEAD > this.capacity) this.flush(length + MOST_OVERHEAD);
    const { view, prefix } = this;
    view.setInt32(this.length, length + prefix);
    view.setUint8(this.length + 4, 0);
    const at = this.length + 4 + prefix;
    copyBytes(table.keyView(id), start, start + length, view, at);
    return at + length;
  }

  /** Empties the buffer, and makes sure that so many bytes fit in it. */
  private flush(room: number): void {
    this.emit(new Uint8Array(this.view.buffer, 0, this.length));
    this.length = 0;
    if (room <= this.capacity) return;
    this.capacity = room;
    this.view = new DataView(new ArrayBuffer(this.capacity));
  }
}
