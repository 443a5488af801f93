import { isUtf8 } from 'node:buffer';

/** The bytes as a Buffer, without a copy. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function toUtf8(text: string): Uint8Array {
  return Buffer.from(text);
}

/** For values: a leading BOM is data, and stays. */
export function fromUtf8(bytes: Uint8Array): string {
  return asBuffer(bytes).toString();
}

/** For whole files that people edit: a leading BOM is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** The bytes after a trip through a Java string, which puts U+FFFD for what is not UTF-8. It copies only then. */
export function wellFormedUtf8(bytes: Uint8Array): Uint8Array {
  return isUtf8(bytes) ? bytes : toUtf8(fromUtf8(bytes));
}
