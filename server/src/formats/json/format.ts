import { isUtf8 } from 'node:buffer';
import { UserError } from '../../base/errors';
import { structOf } from '../../spark/types';
import { namingFile } from '../files';
import type { Format } from '../format';
import { Options } from '../options';
import { layoutOf, linesOf, readText, splitText } from '../text/input';
import { lineWriter } from '../text/output';
import { FileRecords, Records, recordPolicyOf } from '../text/records';
import { timeOptionsOf } from '../text/time-options';
import { JsonInference } from './infer';
import { checkReadable, JsonParser } from './parser';
import { jsonPrinter } from './printer';
import { syntaxOf } from './syntax';

const MULTI_LINE_HINT = '. If one record spans several lines, set the option multiLine';

export const json: Format = {
  reader({ schema, columns, options: settings, semantics }) {
    const options = new Options(settings);
    const layout = layoutOf(options);
    if (layout.encoding && !layout.multiLine && !layout.lineSeparator) {
      throw new UserError(`Spark reads JSON lines in ${layout.encoding} only if the option lineSep is set too.`);
    }
    const policy = recordPolicyOf(options, schema);
    const fields = columns.map((column) => schema[column]!);
    checkReadable(fields);
    const parserOptions = {
      syntax: syntaxOf(options),
      time: timeOptionsOf(options, semantics),
      keepsSourceText: semantics.version !== '3.5' && options.text('encoding', 'charset') === undefined,
      arrayHoldsRows: true,
      hasAllColumns: columns.length === schema.length,
    };
    // Made only to refuse a bad pattern before any file is read.
    new JsonParser(new Records(fields, policy).rows, parserOptions);
    return {
      split: (path) => splitText(path, layout),
      *read(split, onMalformed) {
        const text = readText(split, layout);
        const { bytes } = text;
        const records = new FileRecords(fields, policy, text, onMalformed);
        const { rows } = records;
        const parser = new JsonParser(rows, parserOptions);
        const wellFormed = isUtf8(bytes);
        for (const lines = linesOf(bytes, layout); lines.next(); ) {
          const { start, end } = lines;
          const firstRow = rows.length;
          const readable = wellFormed || isUtf8(bytes.subarray(start, end));
          if (readable) parser.parse(bytes, start, end);
          const problem = readable ? parser.problem : 'it is not UTF-8. Set the option encoding';
          if (problem !== undefined) {
            if (rows.length === firstRow) rows.endRow();
            const spansLines = !layout.multiLine && end - start <= 2 && problem.endsWith('its end');
            records.reject(firstRow, start, end, spansLines ? problem + MULTI_LINE_HINT : problem);
          } else if (parser.oddity !== undefined) records.report(start, end, parser.oddity);
          if (records.isFull(end)) yield* records.flush(end);
        }
        yield* records.flush(bytes.length);
      },
    };
  },

  writer({ schema, options: settings, semantics }) {
    const options = new Options(settings);
    const type = structOf(schema);
    const print = jsonPrinter(type, options, semantics);
    return lineWriter(
      {
        extension: '.json',
        viaJavaStrings: true,
        rowPrinter({ length, columns }, out) {
          const column = { type, length, validity: null, layout: 'struct', fields: columns } as const;
          return (row) => {
            print(column, row, out);
            return true;
          };
        },
      },
      options,
    );
  },

  inferSchema(paths, settings, semantics) {
    const options = new Options(settings);
    const layout = layoutOf(options);
    const inference = new JsonInference(options, timeOptionsOf(options, semantics));
    for (const path of paths) {
      namingFile(path, () => {
        for (const split of splitText(path, layout)) {
          const { bytes } = readText(split, layout);
          for (const lines = linesOf(bytes, layout); lines.next(); ) inference.add(bytes, lines.start, lines.end);
        }
      });
    }
    return inference.fields();
  },
};
