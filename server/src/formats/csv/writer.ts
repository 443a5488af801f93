import { asBuffer, toUtf8 } from '../../base/utf8';
import { ByteBuffer } from '../../columnar/bytes';
import { type Column, type FixedColumn, isValid } from '../../columnar/column';
import { SPACE } from '../../spark/ascii';
import type { FileWriter, WriteRequest } from '../format';
import { checkTypes, Options } from '../options';
import { cellPrinter } from '../text/cell-printers';
import { CR, LF } from '../text/lines';
import { lineWriter } from '../text/output';
import { timeOptionsOf } from '../text/time-options';
import { type Dialect, dialectOf, isCsvType, NONE } from './dialect';

const HASH = 0x23;

export function csvWriter({ schema, options: settings, semantics }: WriteRequest): FileWriter {
  const options = new Options(settings);
  checkTypes('CSV', schema, isCsvType);
  const time = timeOptionsOf(options, semantics);
  const dialect = dialectOf(options, 'write');
  const cells = new CellWriter(dialect, options);
  const scratch = new ByteBuffer();
  const printers = schema.map(({ type }) => cellPrinter(type, time));
  const extension = options.text('extension') ?? 'csv';
  if (!/^[a-z]{3}$/i.test(extension)) options.refuse('extension', 'use three letters');

  function printCell(column: Column, index: number, row: number, out: ByteBuffer): void {
    if (!isValid(column.validity, row)) cells.writeNull(index, out);
    else if (column.layout === 'bytes')
      cells.write(index, column.bytes, column.offsets[row]!, column.offsets[row + 1]!, out);
    else {
      scratch.length = 0;
      printers[index]!(column as FixedColumn, row, scratch);
      cells.write(index, scratch.bytes, 0, scratch.length, out);
    }
  }

  return lineWriter(
    {
      extension: `.${extension}`,
      viaJavaStrings: true,
      printHeader(out) {
        if (!dialect.header) return false;
        for (const [index, name] of schema.map((field) => toUtf8(field.name)).entries())
          cells.write(index, name, 0, name.length, out);
        return true;
      },
      rowPrinter:
        ({ columns }, out) =>
        (row) => {
          const start = out.length;
          for (let index = 0; index < columns.length; index++) printCell(columns[index]!, index, row, out);
          // Spark leaves out a line with nothing on it: that of a lone null.
          return out.length > start;
        },
    },
    options,
  );
}

/** Trims, quotes and escapes cells. `index` is a cell's place in its line. */
class CellWriter {
  private readonly quotesAll: boolean;
  /** By byte: whether a cell that holds it is quoted. */
  private readonly triggers = new Uint8Array(256);

  constructor(
    private readonly dialect: Dialect,
    options: Options,
  ) {
    this.quotesAll = options.flag('quoteAll', false);
    const lineSeparator = toUtf8(options.text('lineSep') ?? '\n');
    for (const byte of [LF, CR, lineSeparator[0]!]) this.triggers[byte] = 1;
    if (dialect.separator.length === 1) this.triggers[dialect.separator[0]!] = 1;
    if (options.flag('escapeQuotes', true)) this.triggers[Math.max(dialect.quote, 0)] = 1;
  }

  writeNull(index: number, out: ByteBuffer): void {
    const { nullValue } = this.dialect;
    if (nullValue.length > 0 || this.quotesAll) this.writeText(index, nullValue, 0, nullValue.length, out);
    else this.separate(index, out);
  }

  write(index: number, bytes: Uint8Array, from: number, to: number, out: ByteBuffer): void {
    const { trimsStart, trimsEnd, emptyValue } = this.dialect;
    let start = from;
    let end = to;
    if (trimsStart) while (start < end && bytes[start]! <= SPACE) start++;
    if (trimsEnd) while (end > start && bytes[end - 1]! <= SPACE) end--;
    if (start < end) return this.writeText(index, bytes, start, end, out);
    this.separate(index, out);
    const bare = !this.quotesAll || emptyValue[0] === this.dialect.quote;
    if (!bare) out.appendByte(this.dialect.quote);
    out.append(emptyValue);
    if (!bare) out.appendByte(this.dialect.quote);
  }

  private writeText(index: number, bytes: Uint8Array, start: number, end: number, out: ByteBuffer): void {
    const { separator, comment } = this.dialect;
    this.separate(index, out);
    out.reserve(end - start);
    const target = out.bytes;
    let triggered = 0;
    for (let from = start, to = out.length; from < end; from++, to++)
      triggered |= this.triggers[(target[to] = bytes[from]!)]!;
    const quoted =
      triggered !== 0 ||
      this.quotesAll ||
      (index === 0 && bytes[start] === (comment === NONE ? HASH : comment)) ||
      (separator.length > 1 && Buffer.from(target.buffer, out.length, end - start).includes(asBuffer(separator)));
    if (quoted) this.writeQuoted(bytes, start, end, out);
    else out.length += end - start;
  }

  private writeQuoted(bytes: Uint8Array, start: number, end: number, out: ByteBuffer): void {
    // A quote or escape that is turned off is written as NUL, as Spark writes it.
    const quote = Math.max(this.dialect.quote, 0);
    const { escape, escapeEscape } = this.dialect;
    out.appendByte(quote);
    for (let at = start; at < end; at++) {
      const byte = bytes[at]!;
      if (byte === quote) out.appendByte(Math.max(escape, 0));
      else if (byte === escape && escapeEscape !== NONE) out.appendByte(escapeEscape);
      out.appendByte(byte);
    }
    out.appendByte(quote);
  }

  private separate(index: number, out: ByteBuffer): void {
    const { separator } = this.dialect;
    if (index > 0) for (let i = 0; i < separator.length; i++) out.appendByte(separator[i]!);
  }
}
