import { isUtf8 } from 'node:buffer';
import { UserError } from '../../base/errors';
import { fromUtf8, wellFormedUtf8 } from '../../base/utf8';
import { BytesBuilder, type ColumnBuilder, type FixedBuilder } from '../../columnar/builder';
import { type Field } from '../../spark/types';
import type { FileReader, MalformedRecord, ReadBatch, ReadRequest, Split } from '../format';
import { checkTypes, Options } from '../options';
import { readText, splitText, type Text, type TextLayout } from '../text/input';
import { spells } from '../text/lines';
import { describeWanted, FileRecords, type RecordPolicy, Records, recordPolicyOf } from '../text/records';
import { type TimeOptions, timeOptionsOf } from '../text/time-options';
import { csvCellReader } from './cells';
import { csvLayoutOf, type Dialect, dialectOf, isCsvType } from './dialect';
import { describeCount, describeFirstRecord, namesMatch } from './fit';
import { CsvScanner } from './scanner';

const STRAY_QUOTE = `it has a quote inside a quoted cell, so the cell keeps its quotes. If the file doubles its quotes, set the option escape to '"'`;
const OPEN_QUOTE = 'a quote in it is never closed';
const MULTI_LINE_HINT = '. If a cell holds a line break, set the option multiLine';
const NOT_UTF8 = 'it is not UTF-8, so some characters are replaced. Set the option encoding';

export class CsvReader implements FileReader {
  private readonly options: Options;
  private readonly dialect: Dialect;
  private readonly layout: TextLayout;
  private readonly time: TimeOptions;
  private readonly policy: RecordPolicy;
  private readonly checksHeader: boolean;
  /** The columns in the file, and those to produce. */
  private readonly stored: readonly Field[];
  private readonly wanted: readonly Field[];
  /** When it parses only some of the columns, Spark doesn't count a record's cells. */
  private readonly countsCells: boolean;

  constructor(private readonly request: ReadRequest) {
    const options = new Options(request.options);
    this.options = options;
    this.dialect = dialectOf(options, 'read');
    this.layout = csvLayoutOf(options);
    this.time = timeOptionsOf(options, request.semantics);
    this.policy = recordPolicyOf(options, request.schema);
    this.checksHeader = this.dialect.header && !options.flag('enforceSchema', true);
    this.stored = request.schema.filter((field) => field.name !== this.policy.corruptColumn);
    this.wanted = request.columns.map((column) => request.schema[column]!);
    checkTypes('CSV', this.stored, isCsvType);
    const { parsed, rows } = new Records(this.wanted, this.policy);
    this.countsCells = parsed.length === this.stored.length || !options.flag('columnPruning', !this.layout.multiLine);
    // Made only to refuse a bad pattern before any file is read.
    for (const builder of rows.fields)
      this.cellReader(builder, new CsvScanner(new Uint8Array(0), this.dialect, this.layout), true);
  }

  split(path: string): Split[] {
    return splitText(path, this.layout);
  }

  *read(split: Split, onMalformed: (record: MalformedRecord) => void): Generator<ReadBatch> {
    const text = readText(split, this.layout);
    const scanner = new CsvScanner(text.bytes, this.dialect, this.layout);
    const records = new FileRecords(this.wanted, this.policy, text, onMalformed);
    const readRecord = this.recordReader(text, scanner, records);
    if (split.start === 0) this.checkFirstRecord(text, records);
    if (split.start === 0 && this.dialect.header) scanner.nextRecord();
    while (scanner.nextRecord()) {
      readRecord();
      if (records.isFull(scanner.recordEnd)) yield* records.flush(scanner.recordEnd);
    }
    yield* records.flush(text.bytes.length);
  }

  private recordReader(text: Text, scanner: CsvScanner, records: FileRecords): () => void {
    const { rows, parsed } = records;
    const wellFormed = isUtf8(text.bytes);
    const builders = this.stored.map((field) => rows.fields[parsed.indexOf(field)]);
    const readers = builders.map((builder) => builder && this.cellReader(builder, scanner, wellFormed));
    return () => {
      let problem: string | undefined;
      let cells = 0;
      for (; scanner.nextCell(); cells++) {
        if (cells >= readers.length || readers[cells]?.() !== false) continue;
        const { name, type } = this.stored[cells]!;
        problem ??= `\`${name}\` is ${JSON.stringify(scanner.textString().slice(0, 40))}, which is not ${describeWanted(type)}`;
      }
      for (let lacking = cells; lacking < readers.length && !this.countsCells; lacking++)
        builders[lacking]?.appendNull();
      rows.endRow();
      const { recordStart: start, recordEnd: end } = scanner;
      const miscounted = cells !== readers.length;
      const malformed = problem !== undefined || (miscounted && this.countsCells);
      if (miscounted) problem = this.describeCount(text, scanner, cells);
      if (scanner.hasStrayQuote && cells >= readers.length) problem = STRAY_QUOTE;
      if (scanner.hasOpenQuote) problem = this.layout.multiLine ? OPEN_QUOTE : OPEN_QUOTE + MULTI_LINE_HINT;
      if (!wellFormed && !isUtf8(text.bytes.subarray(start, end))) problem ??= NOT_UTF8;
      if (malformed) records.reject(rows.length - 1, start, end, problem!);
      else if (problem !== undefined) records.report(start, end, problem);
    };
  }

  /** Appends the scanner's cell if it fits the type, and says whether it does. */
  private cellReader(builder: ColumnBuilder, scanner: CsvScanner, wellFormed: boolean): () => boolean {
    const { nullValue, emptyValue } = this.dialect;
    const read =
      builder instanceof BytesBuilder
        ? (bytes: Uint8Array, start: number, end: number): boolean => {
            if (wellFormed && bytes === scanner.text) builder.data.appendRange(scanner.textView, start, end);
            else builder.data.append(wellFormedUtf8(bytes.subarray(start, end)));
            builder.endRow();
            return true;
          }
        : csvCellReader(builder as FixedBuilder, this.options, this.time);
    const emptyIsNull = spells(nullValue, emptyValue, 0, emptyValue.length);
    return () => {
      const { text, start, end } = scanner;
      const isNull = start === end ? !scanner.quoted || emptyIsNull : spells(nullValue, text, start, end);
      if (isNull) builder.appendNull();
      return isNull || (start === end ? read(emptyValue, 0, emptyValue.length) : read(text, start, end));
    };
  }

  private checkFirstRecord(text: Text, records: FileRecords): void {
    const { stored, dialect } = this;
    const scanner = new CsvScanner(text.bytes, dialect, this.layout);
    if (!scanner.nextRecord()) return;
    const cells = scanner.cells();
    if (this.checksHeader && !namesMatch(cells, stored, this.request.semantics.caseSensitive)) {
      const names = stored.map((field) => field.name).join(', ');
      throw new UserError(
        `${text.path}: its header (${cells.join(', ')}) differs from the schema (${names}), and enforceSchema is off.`,
      );
    }
    const miscount = dialect.header
      ? `the header doesn't fit: ${this.describeCount(text, scanner, cells.length)}`
      : undefined;
    const problem = cells.length === stored.length ? describeFirstRecord(cells, stored, dialect.header) : miscount;
    if (problem) records.report(scanner.recordStart, scanner.recordEnd, problem);
  }

  private describeCount(text: Text, { recordStart, recordEnd }: CsvScanner, cells: number): string {
    const record = fromUtf8(text.bytes.subarray(recordStart, Math.min(recordEnd, recordStart + 100_000)));
    return describeCount(record, cells, this.stored.length, fromUtf8(this.dialect.separator));
  }
}
