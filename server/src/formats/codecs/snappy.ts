import { readFileSync } from 'node:fs';
import { compress_raw, decompress_raw, initSync } from 'snappy-wasm';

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
