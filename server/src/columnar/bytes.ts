/** From this many bytes on, `set` repays the cost of its `subarray`. */
const LONG_COPY = 200;

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Memory that isn't zeroed, for a caller that overwrites all that it hands on. It can be transferred. */
export function uninitializedBytes(length: number): Uint8Array {
  return new Uint8Array(Buffer.allocUnsafeSlow(length).buffer, 0, length);
}

/** Copies `source[start..end)` to `target[to..)`, and makes no object for a short value. They must not overlap. */
export function copyBytes(source: DataView, start: number, end: number, target: DataView, to: number): void {
  const length = end - start;
  // The last step of each size overlaps the one before it, which spares a loop over the odd bytes.
  if (length >= LONG_COPY) copyLong(source, start, length, target, to);
  else if (length >= 8) {
    for (let done = 0; done < length - 8; done += 8) copyEight(source, start + done, target, to + done);
    copyEight(source, end - 8, target, to + length - 8);
  } else if (length >= 4) {
    target.setInt32(to, source.getInt32(start, true), true);
    target.setInt32(to + length - 4, source.getInt32(end - 4, true), true);
  } else for (let done = 0; done < length; done++) target.setUint8(to + done, source.getUint8(start + done));
}

/** A double is the widest thing that moves without an object, and it keeps its bits unless it is a NaN. */
function copyEight(source: DataView, from: number, target: DataView, to: number): void {
  const bits = source.getFloat64(from, true);
  if (Number.isNaN(bits)) {
    target.setInt32(to, source.getInt32(from, true), true);
    target.setInt32(to + 4, source.getInt32(from + 4, true), true);
  } else target.setFloat64(to, bits, true);
}

function copyLong(source: DataView, from: number, length: number, target: DataView, to: number): void {
  const part = new Uint8Array(source.buffer, source.byteOffset + from, length);
  new Uint8Array(target.buffer, target.byteOffset + to, length).set(part);
}

/** Bytes that grow at the end. A hot loop may `reserve`, write to `bytes` or `view`, and set `length` itself. */
export class ByteBuffer {
  bytes: Uint8Array;
  view: DataView;
  length = 0;

  constructor(capacity = 256) {
    this.bytes = uninitializedBytes(capacity);
    this.view = viewOf(this.bytes);
  }

  /** Makes room for `count` more bytes, which may replace `bytes` and `view`. */
  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.grow(this.length + count);
  }

  appendByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  appendInt32(value: number): void {
    this.reserve(4);
    this.view.setInt32(this.length, value, true);
    this.length += 4;
  }

  /** Seven bits a byte, the lowest first. */
  appendVarint(value: number): void {
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.appendByte(rest | 0x80);
    this.appendByte(rest);
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  appendRange(source: DataView, start: number, end: number): void {
    this.reserve(end - start);
    copyBytes(source, start, end, this.view, this.length);
    this.length += end - start;
  }

  /** As UTF-8. */
  appendText(text: string): void {
    this.reserve(text.length);
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code >= 0x80) return this.append(Buffer.from(text.slice(i)));
      this.bytes[this.length++] = code;
    }
  }

  /** A view of the contents, good until the next write. */
  contents(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  private grow(needed: number): void {
    const bytes = uninitializedBytes(Math.max(needed, this.bytes.length * 2));
    bytes.set(this.contents());
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }
}
