import type { Case } from './cases';

// The files are made by `server/scripts/record-formats.py`.

const WHOLE_FILES = [
  ...['snappy', 'zstd', 'lz4', 'legacy', 'v2'].map((style) => `spark-${style}`),
  ...['gzip', 'lz4', 'v2', 'delta', 'required'].map((style) => `arrow-${style}`),
];

const STORED = 'i8 u8 i32 u32 i64 u64 f32 f64 text fixed dec dec_wide day millis local nanos time nothing'.split(' ');
const WANTED =
  'tinyint int bigint float double string binary decimal(9,2) decimal(12,3) decimal(25,5) decimal(20,0) date timestamp timestamp_ntz';

export const parquetCases: Record<string, Case> = {
  'parquet empty file': { read: 'parquet', schema: 'a int', text: '' },
  ...Object.fromEntries(WHOLE_FILES.map((file) => [`parquet ${file}`, { read: 'parquet', file }])),
  ...Object.fromEntries(
    STORED.flatMap((column) =>
      // Spark reads an unsigned integer as a double by mistaking its sign, which is refused here.
      WANTED.split(' ')
        .filter((type) => column !== 'u32' || type !== 'double')
        .map((type) => [
          `parquet ${column} as ${type}`,
          { read: 'parquet', file: 'arrow-types', schema: `${column} ${type}` },
        ]),
    ),
  ),
  ...Object.fromEntries(
    [
      'ID int, absent string, S string',
      'nested struct<Y:array<int>,absent:int>',
      'nested struct<absent:int>',
      'structs array<struct<b:string>>',
      'structs array<struct<absent:int>>',
      'absent array<int>',
      'nested int',
      'id struct<a:int>',
      'lookup map<string,array<string>>',
    ].map((schema) => [`parquet as ${schema}`, { read: 'parquet', file: 'spark-snappy', schema }]),
  ),
};
