import type { ColumnMetaData, Encoding, PageHeader } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { ByteBuffer } from '../../columnar/bytes';
import type { Column } from '../../columnar/column';
import { type Codec, checksum } from './compression';
import { Dictionary } from './dictionary';
import { bitWidth, encodeHybrid } from './hybrid';
import { appendPlain, packBits } from './plain';
import type { Entries } from './shred';
import type { StoredLeaf } from './stored-schema';

/** A page ends with the batch that takes it past either. */
const PAGE_ENTRIES = 20_000;
const PAGE_BYTES = 1 << 19;

/** Where each page is put together. */
const body = new ByteBuffer();

/** Encodes one leaf of a row group into compressed pages, which it holds until the group ends. */
export class ChunkWriter {
  /** The page that is being filled. */
  private readonly values = new ByteBuffer();
  private readonly definitions = new LevelBuffer();
  private readonly repetitions = new LevelBuffer();
  private valueCount = 0;

  /** The pages of the chunk that are done. */
  private readonly pages = new ByteBuffer();
  private plainBytes = 0;
  private entryCount = 0;
  private nullCount = 0;
  private readonly encodings = new Set<Encoding>();
  private dictionary: Dictionary | undefined;
  private readonly compress: (page: Uint8Array) => Uint8Array;

  constructor(
    private readonly leaf: StoredLeaf,
    private readonly codec: Codec,
  ) {
    this.compress = codec.compressor();
    this.startChunk();
  }

  get bufferedBytes(): number {
    return this.pages.length + this.values.length;
  }

  write(column: Column, { rows, definitions, repetitions }: Entries): void {
    const present = definitions ? presentRows(rows) : rows;
    const levels = this.definitions.extend(rows.length).fill(this.leaf.definition);
    if (definitions) for (let i = 0; i < rows.length; i++) if (rows[i]! < 0) levels[i] = definitions[i]!;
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
    this.repetitions.drain(this.leaf.row.repetition, body);
    this.definitions.drain(this.leaf.definition, body);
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
    const indices = dictionary.encode(this.values.view, valueCount);
    const width = bitWidth(dictionary.size - 1);
    if (this.encodings.size === 0 && dictionary.entries.length + (valueCount * width) / 8 >= this.values.length)
      return false;
    body.appendByte(width);
    encodeHybrid(indices, width, body);
    return true;
  }

  private appendPage(header: Omit<PageHeader, `${string}_size`>, plain: Uint8Array, out: ByteBuffer): void {
    const compressed = this.compress(plain);
    const writer = new ByteWriter(64);
    const sizes = { uncompressed_page_size: plain.length, compressed_page_size: compressed.length };
    writePageHeader(writer, { ...header, ...sizes, crc: checksum(compressed) });
    out.append(writer.getBytes());
    out.append(compressed);
    this.plainBytes += writer.offset + plain.length;
  }
}

/** The levels of one page. */
class LevelBuffer {
  length = 0;
  private levels = new Int32Array(0);

  /** Adds `count` levels, for the caller to fill in. */
  extend(count: number): Int32Array {
    if (this.length + count > this.levels.length) {
      const levels = new Int32Array((this.length + count) * 2);
      levels.set(this.levels);
      this.levels = levels;
    }
    return this.levels.subarray(this.length, (this.length += count));
  }

  /** Encodes the levels after their size, and empties the buffer. */
  drain(highest: number, out: ByteBuffer): void {
    if (highest === 0) return;
    const start = out.length;
    out.appendInt32(0);
    encodeHybrid(this.levels.subarray(0, this.length), bitWidth(highest), out);
    out.view.setInt32(start, out.length - start - 4, true);
    this.length = 0;
  }
}

function presentRows(rows: Int32Array): Int32Array {
  const present = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) present[count++] = rows[i]!;
  return present.subarray(0, count);
}
