import type { Format } from '../format';
import { inferCsvSchema } from './infer';
import { CsvReader } from './reader';
import { csvWriter } from './writer';

export const csv: Format = {
  reader: (request) => new CsvReader(request),
  writer: csvWriter,
  inferSchema: inferCsvSchema,
};
