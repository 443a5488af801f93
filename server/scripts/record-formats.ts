// Asks Spark 4.1 every question in server/test/formats, and writes its answers beside the Parquet fixtures.
// Usage: SPARK_41_PYTHON=... tsx server/scripts/record-formats.ts
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { csvCases } from '../test/formats/csv-cases';
import { jsonCases } from '../test/formats/json-cases';
import { parquetCases } from '../test/formats/parquet-cases';

execFileSync(process.env.SPARK_41_PYTHON ?? 'python3', [fileURLToPath(new URL('record-formats.py', import.meta.url))], {
  input: JSON.stringify({ ...jsonCases, ...csvCases, ...parquetCases }),
  stdio: ['pipe', 'inherit', 'inherit'],
});
