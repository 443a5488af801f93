import { copyBytes, withRoom } from '../base/typed-arrays';

const PAGE_SHIFT = 17;
const UNIT_MASK = (1 << PAGE_SHIFT) - 1;
/** Keys start at multiples of 8 bytes, so that an address of 31 bits reaches 16 GiB. */
const UNIT = 8;
const LARGEST_PAGE = UNIT << PAGE_SHIFT;
const SMALLEST_PAGE = 1024;
const NONE = -1;
const ENTRY_BYTES = 12;
/** Moving keys to new slots is slow, so a table grows fourfold until it has this many. */
const FAST_GROWTH_SLOTS = 1 << 22;

function hashKey(view: DataView, start: number, length: number): number {
  const end = start + length;
  // Two independent chains keep the multiplier busy.
  let even = length;
  let odd = 0;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    even = scramble(even ^ view.getInt32(at, true));
    odd = scramble(odd ^ view.getInt32(at + 4, true));
  }
  for (; at < end; at++) even = scramble(even ^ view.getUint8(at));
  return scramble(scramble(even + Math.imul(odd, 0x85ebca6b)));
}

export function scramble(word: number): number {
  const product = Math.imul(word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/**
 * A set of byte strings in typed arrays, which makes no object per key. It keeps its own copy of each.
 * A key has a small id, by which callers keep values in arrays of their own. The id and the memory
 * of a removed key are used again. A caller that already has a good hash of every key may pass it.
 */
export class KeyTable {
  size = 0;
  /** Every id is below it. */
  idLimit = 0;
  /** Open addressing with linear probing. A slot is a hash and then the id plus one, or two zeros. */
  private slots = new Int32Array(128);
  /** For each id: its key's address, length and hash. A free id has the next free id, and a length of `NONE`. */
  private entries = new Int32Array(48);
  private freeId = NONE;
  private readonly pages: DataView[] = [];
  private pageBytes = 0;
  private pageUsed = 0;
  private pageEnd = 0;
  /** By size in units: the first free place, which holds the address of the next. */
  private readonly freePlaces: number[] = [];

  get byteLength(): number {
    return this.slots.byteLength + this.idLimit * ENTRY_BYTES + this.pageBytes;
  }

  /** The key's id, or -1. */
  find(view: DataView, start: number, length: number, hash = hashKey(view, start, length)): number {
    return this.slots[this.slotOf(view, start, length, hash) + 1]! - 1;
  }

  /** The key's id. It was new if `size` grew. */
  add(view: DataView, start: number, length: number, hash = hashKey(view, start, length)): number {
    const slot = this.slotOf(view, start, length, hash);
    const known = this.slots[slot + 1]!;
    if (known !== 0) return known - 1;
    const id = this.store(view, start, length, hash);
    this.slots[slot] = hash;
    this.slots[slot + 1] = id + 1;
    if (++this.size * 4 > this.slots.length) this.growSlots();
    return id;
  }

  /** Reads the slots of many keys at once, so that their cache misses overlap. The result means nothing. */
  prefetch(hashes: Int32Array, count: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let sum = 0;
    for (let i = 0; i < count; i++) sum ^= slots[hashes[i]! & mask]!;
    return sum;
  }

  remove(id: number): void {
    const { slots, entries } = this;
    const mask = slots.length - 2;
    let hole = this.keyHash(id) & mask;
    while (slots[hole + 1] !== id + 1) hole = (hole + 2) & mask;
    // Later keys of the same run move back into the hole, so that no tombstones build up.
    for (let next = (hole + 2) & mask; slots[next + 1] !== 0; next = (next + 2) & mask) {
      if (((next - (slots[next]! & mask)) & mask) < ((next - hole) & mask)) continue;
      slots[hole] = slots[next]!;
      slots[hole + 1] = slots[next + 1]!;
      hole = next;
    }
    slots[hole] = 0;
    slots[hole + 1] = 0;

    const units = unitsOf(this.keyLength(id));
    this.keyView(id).setInt32(this.keyStart(id), this.freePlaces[units] ?? NONE, true);
    this.freePlaces[units] = entries[id * 3]!;
    entries[id * 3] = this.freeId;
    entries[id * 3 + 1] = NONE;
    this.freeId = id;
    this.size--;
  }

  /** Whether an id below `idLimit` is in use. */
  has(id: number): boolean {
    return this.keyLength(id) !== NONE;
  }

  keyView(id: number): DataView {
    return this.pages[this.entries[id * 3]! >> PAGE_SHIFT]!;
  }

  keyStart(id: number): number {
    return (this.entries[id * 3]! & UNIT_MASK) * UNIT;
  }

  keyLength(id: number): number {
    return this.entries[id * 3 + 1]!;
  }

  keyHash(id: number): number {
    return this.entries[id * 3 + 2]!;
  }

  /** A view of the table's own copy, good until the key is removed. */
  key(id: number): Uint8Array {
    return new Uint8Array(this.keyView(id).buffer, this.keyStart(id), this.keyLength(id));
  }

  /** The slot that holds the key, or the empty one in which it belongs. */
  private slotOf(view: DataView, start: number, length: number, hash: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    for (let slot = hash & mask; ; slot = (slot + 2) & mask) {
      const known = slots[slot + 1]!;
      if (known === 0 || (slots[slot] === hash && this.matches(known - 1, view, start, length))) return slot;
    }
  }

  private matches(id: number, view: DataView, start: number, length: number): boolean {
    if (this.keyLength(id) !== length) return false;
    const page = this.keyView(id);
    const own = this.keyStart(id);
    let at = 0;
    for (; at + 4 <= length; at += 4)
      if (page.getInt32(own + at, true) !== view.getInt32(start + at, true)) return false;
    for (; at < length; at++) if (page.getUint8(own + at) !== view.getUint8(start + at)) return false;
    return true;
  }

  private store(view: DataView, start: number, length: number, hash: number): number {
    let id = this.freeId;
    if (id !== NONE) this.freeId = this.entries[id * 3]!;
    else {
      id = this.idLimit++;
      if (id * 3 === this.entries.length) this.entries = withRoom(this.entries, id * 3 + 3);
    }
    const { entries } = this;
    const address = this.allocate(unitsOf(length));
    entries[id * 3] = address;
    entries[id * 3 + 1] = length;
    entries[id * 3 + 2] = hash;
    copyBytes(view, start, start + length, this.pages[address >> PAGE_SHIFT]!, (address & UNIT_MASK) * UNIT);
    return id;
  }

  private allocate(units: number): number {
    const free = units < this.freePlaces.length ? (this.freePlaces[units] ?? NONE) : NONE;
    if (free !== NONE) {
      this.freePlaces[units] = this.pages[free >> PAGE_SHIFT]!.getInt32((free & UNIT_MASK) * UNIT, true);
      return free;
    }
    if (this.pageUsed + units > this.pageEnd) this.addPage(units * UNIT);
    const address = ((this.pages.length - 1) << PAGE_SHIFT) | this.pageUsed;
    this.pageUsed += units;
    return address;
  }

  /** Pages start small, since a checkpoint may have hundreds of tables. A longer key gets a page to itself. */
  private addPage(neededBytes: number): void {
    if (this.pages.length << PAGE_SHIFT < 0) throw new RangeError('One partition holds more than 16 GiB of keys.');
    const bytes = Math.max(neededBytes, Math.min(Math.max(this.pageBytes, SMALLEST_PAGE), LARGEST_PAGE));
    this.pages.push(new DataView(new ArrayBuffer(bytes)));
    this.pageBytes += bytes;
    this.pageUsed = 0;
    this.pageEnd = bytes / UNIT;
  }

  private growSlots(): void {
    const old = this.slots;
    const slots = new Int32Array(old.length * (old.length < FAST_GROWTH_SLOTS * 2 ? 4 : 2));
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from]! & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
    this.slots = slots;
  }
}

/** Even an empty key takes a unit, so that its place can join a free list. */
function unitsOf(length: number): number {
  return (length + UNIT - 1) >> 3 || 1;
}
