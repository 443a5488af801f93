import type { ByteBuffer } from '../../columnar/bytes';
import { BACKSLASH, QUOTE, SHORT_ESCAPES } from './syntax';

/** By byte: its escape, for those that need one. */
const ESCAPES: (string | undefined)[] = Array.from({ length: 0x20 }, (_, byte) => unicodeEscape(byte));
for (const [letter, byte] of SHORT_ESCAPES) ESCAPES[byte] = `\\${String.fromCharCode(letter)}`;

export function unicodeEscape(codeUnit: number): string {
  return `\\u${codeUnit.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Appends `bytes[start..end)` as a JSON string. */
export function printString(bytes: Uint8Array, start: number, end: number, out: ByteBuffer): void {
  out.reserve(end - start + 2);
  let target = out.bytes;
  let to = out.length;
  target[to++] = QUOTE;
  for (let from = start; from < end; from++) {
    const byte = bytes[from]!;
    if (byte >= 0x20 && byte !== QUOTE && byte !== BACKSLASH) {
      target[to++] = byte;
      continue;
    }
    out.length = to;
    out.appendText(ESCAPES[byte]!);
    out.reserve(end - from);
    target = out.bytes;
    to = out.length;
  }
  target[to++] = QUOTE;
  out.length = to;
}
