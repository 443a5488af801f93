import type { ColumnMetaData, Encoding, PageHeader } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { ByteBuffer } from '../../columnar/bytes';
import type { Column } from '../../columnar/column';
import { type Codec, type Compressor } from './compression';
import { Dictionary } from './dictionary';
import { bitWidth, encodeHybrid, encodeRun } from './hybrid';
import { appendPlain, packBits } from './plain';
import type { Entries } from './shred';
import type { StoredLeaf } from './stored-schema';

/** A page ends with the batch that takes it past either. */
const PAGE_ENTRIES = 12_000;
const PAGE_BYTES = 1 << 19;

/** If hardly any of this many values repeat, there are too many different ones for a dictionary. */
const TRIAL_VALUES = 4096;

/** Where each page is put together. */
const body = new ByteBuffer();

/** Encodes one leaf of a row group into compressed pages, which it holds until the group ends. */
export class ChunkWriter {
  /** The page that is being filled. */
  private readonly values = new ByteBuffer();
  private readonly definitions: LevelBuffer;
  private readonly repetitions: LevelBuffer;
  private valueCount = 0;

  /** The pages of the chunk that are done. */
  private readonly pages = new ByteBuffer();
  private plainBytes = 0;
  private entryCount = 0;
  private nullCount = 0;
  private readonly encodings = new Set<Encoding>();
  private dictionary: Dictionary | undefined;
  private readonly compress: Compressor;

  constructor(
    private readonly leaf: StoredLeaf,
    private readonly codec: Codec,
  ) {
    this.definitions = new LevelBuffer(leaf.definition);
    this.repetitions = new LevelBuffer(leaf.row.repetition);
    this.compress = codec.compressor();
    this.startChunk();
  }

  get bufferedBytes(): number {
    return this.pages.length + this.values.length;
  }

  write(column: Column, { rows, definitions, repetitions }: Entries): void {
    const present = definitions ? presentRows(rows) : rows;
    if (definitions) {
      const levels = this.definitions.extend(rows.length);
      for (let i = 0; i < rows.length; i++) if (rows[i]! < 0) levels[i] = definitions[i]!;
    } else this.definitions.length += rows.length;
    if (repetitions) this.repetitions.extend(rows.length).set(repetitions);
    appendPlain(this.leaf, column, present, this.values);
    this.valueCount += present.length;
    if (this.definitions.length >= PAGE_ENTRIES || this.values.length >= PAGE_BYTES) this.endPage();
  }

  /** Emits the chunk, which starts at `offset` in the file, and begins the next. */
  endChunk(offset: number, emit: (bytes: Uint8Array) => void): ColumnMetaData {
    if (this.definitions.length > 0) this.endPage();
    const first = new ByteBuffer();
    if (this.dictionary && this.encodings.has('RLE_DICTIONARY')) {
      const header = { num_values: this.dictionary.size, encoding: 'PLAIN' } as const;
      this.appendPage(
        { type: 'DICTIONARY_PAGE', dictionary_page_header: header },
        this.dictionary.entries.contents(),
        first,
      );
      emit(first.contents());
    }
    emit(this.pages.contents());
    const metadata = {
      type: this.leaf.physical,
      path_in_schema: this.leaf.path,
      encodings: [...new Set<Encoding>(['RLE', 'PLAIN', ...this.encodings])],
      codec: this.codec.name,
      num_values: BigInt(this.entryCount),
      total_uncompressed_size: BigInt(this.plainBytes),
      total_compressed_size: BigInt(first.length + this.pages.length),
      dictionary_page_offset: first.length > 0 ? BigInt(offset) : undefined,
      data_page_offset: BigInt(offset + first.length),
      statistics: { null_count: BigInt(this.nullCount) },
    };
    this.startChunk();
    return metadata;
  }

  private startChunk(): void {
    this.pages.length = this.plainBytes = this.entryCount = this.nullCount = 0;
    this.encodings.clear();
    this.dictionary = this.leaf.physical === 'BOOLEAN' ? undefined : new Dictionary(this.leaf.width);
  }

  private endPage(): void {
    const count = this.definitions.length;
    body.length = 0;
    this.repetitions.drain(body);
    this.definitions.drain(body);
    const encoding = this.appendIndices() ? 'RLE_DICTIONARY' : 'PLAIN';
    if (encoding === 'PLAIN')
      body.append(this.leaf.physical === 'BOOLEAN' ? packBits(this.values.contents()) : this.values.contents());
    const header = {
      num_values: count,
      encoding,
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    } as const;
    this.appendPage({ type: 'DATA_PAGE', data_page_header: header }, body.contents(), this.pages);
    if (this.valueCount > 0) this.encodings.add(encoding);
    this.entryCount += count;
    this.nullCount += count - this.valueCount;
    this.values.length = this.valueCount = 0;
  }

  /** The dictionary is used until it is full, provided that it makes the first page smaller. */
  private appendIndices(): boolean {
    const { dictionary, valueCount } = this;
    if (!dictionary || dictionary.isFull || this.encodings.has('PLAIN') || valueCount === 0) return false;
    const isFirst = this.encodings.size === 0;
    if (isFirst && valueCount > TRIAL_VALUES) {
      dictionary.encode(this.values.view, TRIAL_VALUES);
      if (dictionary.size > TRIAL_VALUES * 0.97) return false;
    }
    const indices = dictionary.encode(this.values.view, valueCount);
    const width = bitWidth(dictionary.size - 1);
    if (isFirst && dictionary.entries.length + (valueCount * width) / 8 >= this.values.length) return false;
    body.appendByte(width);
    encodeHybrid(indices, width, body);
    return true;
  }

  private appendPage(header: Omit<PageHeader, `${string}_size`>, plain: Uint8Array, out: ByteBuffer): void {
    const parts = this.compress(plain);
    const writer = new ByteWriter(64);
    const sizes = {
      uncompressed_page_size: plain.length,
      compressed_page_size: parts.reduce((sum, part) => sum + part.length, 0),
    };
    writePageHeader(writer, { ...header, ...sizes });
    for (const part of [writer.getBytes(), ...parts]) out.append(part);
    this.plainBytes += writer.offset + plain.length;
  }
}

/** The levels of one page. Most pages have no null, and then nothing is stored but their number. */
class LevelBuffer {
  length = 0;
  private levels = new Int32Array(0);
  /** The levels past this many are the highest. */
  private stored = 0;

  constructor(private readonly highest: number) {}

  /** Adds `count` levels that are the highest, for the caller to change. */
  extend(count: number): Int32Array {
    this.length += count;
    if (this.length > this.levels.length) {
      const levels = new Int32Array(this.length * 2);
      levels.set(this.levels);
      this.levels = levels;
    }
    this.levels.fill(this.highest, this.stored, this.length);
    this.stored = this.length;
    return this.levels.subarray(this.length - count, this.length);
  }

  /** Encodes the levels after their size, and empties the buffer. */
  drain(out: ByteBuffer): void {
    if (this.highest === 0) return;
    const start = out.length;
    const width = bitWidth(this.highest);
    out.appendInt32(0);
    if (this.stored === 0) encodeRun(this.highest, this.length, width, out);
    else {
      this.extend(0);
      encodeHybrid(this.levels.subarray(0, this.length), width, out);
    }
    out.view.setInt32(start, out.length - start - 4, true);
    this.length = this.stored = 0;
  }
}

function presentRows(rows: Int32Array): Int32Array {
  const present = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) present[count++] = rows[i]!;
  return present.subarray(0, count);
}
