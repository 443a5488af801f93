import { compress, decompress } from 'lz4-wasm-nodejs';

/** The library puts the plain size before a block, which the formats that we read keep elsewhere. */
const SIZE_PREFIX = 4;

/** One raw LZ4 block, without framing. */
export function lz4Compress(bytes: Uint8Array): Uint8Array {
  return compress(bytes).subarray(SIZE_PREFIX);
}

/** `size` is that of the plain bytes. The caller checks it against a limit, since that much is allocated. */
export function lz4Decompress(block: Uint8Array, size: number): Uint8Array {
  const prefixed = Buffer.allocUnsafe(SIZE_PREFIX + block.length);
  prefixed.writeUInt32LE(size);
  prefixed.set(block, SIZE_PREFIX);
  try {
    return decompress(prefixed);
  } catch (cause) {
    throw new Error('damaged LZ4 data', { cause });
  }
}
