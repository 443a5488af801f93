const SIZE_BYTES = 4;
const END = -1;

/** Each element as a big-endian 32-bit size and then its bytes, closed by a size of -1. */
export function frame(elements: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(elements.reduce((total, element) => total + SIZE_BYTES + element.length, SIZE_BYTES));
  const view = new DataView(bytes.buffer);
  let position = 0;
  for (const element of elements) {
    view.setInt32(position, element.length);
    bytes.set(element, position + SIZE_BYTES);
    position += SIZE_BYTES + element.length;
  }
  view.setInt32(position, END);
  return bytes;
}

/** The elements, as views of `bytes`. */
export function unframe(bytes: Uint8Array): Uint8Array[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const elements: Uint8Array[] = [];
  for (let position = 0; position + SIZE_BYTES <= bytes.length; ) {
    const size = view.getInt32(position);
    if (size === END) return elements;
    if (size < 0) break;
    position += SIZE_BYTES;
    elements.push(bytes.subarray(position, position + size));
    position += size;
  }
  throw new Error('A framed list is cut short or damaged.');
}

/** Tells a framed list from an Arrow IPC stream, which opens with -1 and goes on. */
export function isFramed(bytes: Uint8Array): boolean {
  return bytes.length === SIZE_BYTES || new DataView(bytes.buffer, bytes.byteOffset).getInt32(0) !== END;
}
