import { readFileSync } from 'node:fs';
import { compress_raw, decompress_raw, initSync } from 'snappy-wasm';
import { ByteBuffer } from '../../columnar/bytes';

/** The tag of a literal whose length, less one, follows in four bytes. */
const LONG_LITERAL = 63 << 2;

initSync(readFileSync(new URL('snappy_bg.wasm', import.meta.resolve('snappy-wasm'))));

/** One raw Snappy block, without framing. */
export function snappyCompress(bytes: Uint8Array): Uint8Array {
  return compress_raw(bytes);
}

export function snappyDecompress(block: Uint8Array): Uint8Array {
  try {
    return decompress_raw(block);
  } catch (cause) {
    throw new Error('damaged Snappy data', { cause });
  }
}

/** A valid block that holds the bytes, of which there is at least one, as a single literal. */
export function snappyStore(bytes: Uint8Array): Uint8Array {
  const out = new ByteBuffer(bytes.length + 10);
  out.appendVarint(bytes.length);
  out.appendByte(LONG_LITERAL);
  out.appendInt32(bytes.length - 1);
  out.append(bytes);
  return out.contents();
}
