import { type Case, lines, under } from './cases';

const VALUES = `|""| |0|+1|-0| 1|1 |128|40000|3000000000|9223372036854775808|1.0|.5|5.|1e3|1.005|1d|2.5F|"1,234.5"|NaN|nan|Inf|-Inf|Infinity|-Infinity|TRUE|false|t|null|2024-03-09|2024-3-9|2024-03-09 14:30|2024-03-09T14:30:00.1234567+01:00|2024-02-30|2024|123`;
const TYPES =
  'boolean tinyint smallint int bigint float double decimal(6,2) string binary date timestamp timestamp_ntz';

const QUOTING = lines`
  a,b,c
  "a,1","b\"2\"","c\\3\x"
  "a""1","b ""2"", x",c
  "",,""""
  ·a·,·"b"·,"c"·
  "a"·,"b"x,"c"·x
  a"1,b\"2,c\\
  "a,b,c
  a,b,"c\"
  "a\\","b""","""c"
  'a,1',NA,"NA"
  #a,b,c
  ·→
  a,b
  a,b,c,d
  a,b,c,
  ,,
  a,b,"
  a,b,"c\
`;

const MULTI_LINE = '\ufeffa,b\r\n"1\r\n2",x\r\n\r\n#3,"y""z"\r\n \r\n4\r\n"5,\n",\r\n"open,6\r\n7,8';
const COUNTS = 'n,s,d\n1,a,1.5\nx,b,2\n3,c\n4,d,y\n5,e,6,7\n';

const INFERRED = lines`
  i,l,big,d,b,day,t,s,empty,mixed,,i,dt,late
  1,1,1,1,true,2024-03-09,2024-03-09 14:30:00,a,,1,x,1e3,2024-03-09,1
  2,3000000000,92233720368547758080,2.5,FALSE,2024-03-10,2024-03-09T14:30:00Z,2,,true,y,007,2024-03-09 01:00:00,2024-03-09
`;

const STRINGS = [
  'plain',
  '',
  ' ',
  ' pad ',
  'a,b',
  'a;b',
  'a||b',
  'say "hi"',
  '"start',
  'back\\slash',
  'both\\",',
  "it's",
  'line\nbreak',
  'cr\rhere',
  '#hash',
  'tab\tin',
  'é😀',
  'NA',
  null,
];
const STRING_ROWS = STRINGS.map((text) => JSON.stringify({ a: text, b: text })).join('\n');

export const csvCases: Record<string, Case> = {
  ...Object.fromEntries(
    TYPES.split(' ').map((type) => [
      `csv values as ${type}`,
      {
        read: 'csv',
        schema: `k string, v ${type}, _corrupt_record string`,
        text: VALUES.split('|')
          .map((v) => `k,${v}\n`)
          .join(''),
      },
    ]),
  ),
  'csv words for floats': {
    read: 'csv',
    schema: 'v double',
    options: { nanValue: '-999', positiveInf: 'big' },
    text: '-999\nbig\nInf\nNaN\n1',
  },
  ...under(
    'csv quoting',
    { read: 'csv', schema: 'a string, b string, c string, _corrupt_record string', text: QUOTING },
    [
      {},
      { escape: '"' },
      { quote: "'", nullValue: 'NA' },
      { quote: '' },
      { escape: '' },
      { ignoreLeadingWhiteSpace: 'true', ignoreTrailingWhiteSpace: 'true' },
      { comment: '#', emptyValue: 'EMPTY', header: 'true' },
      { charToEscapeQuoteEscaping: '\\' },
    ],
  ),
  ...under(
    'csv multiLine',
    {
      read: 'csv',
      schema: 'a string, b string, _corrupt_record string',
      options: { multiLine: 'true' },
      text: MULTI_LINE,
    },
    [{}, { header: 'true', escape: '"', comment: '#' }, { multiLine: 'false' }],
  ),
  ...under(
    'csv counts',
    { read: 'csv', schema: 'n int, s string, d double', options: { header: 'true' }, text: COUNTS },
    [{}, { mode: 'DROPMALFORMED' }, { mode: 'FAILFAST' }, { enforceSchema: 'false' }],
  ),
  ...under(
    'csv some columns',
    {
      read: 'csv',
      schema: 'n int, s string, d double',
      select: ['n', 's'],
      options: { header: 'true', mode: 'DROPMALFORMED' },
      text: COUNTS,
    },
    [{}, { columnPruning: 'false' }, { multiLine: 'true' }],
  ),
  'csv header that differs': {
    read: 'csv',
    schema: 's string, n int, d double',
    options: { header: 'true', enforceSchema: 'false' },
    text: COUNTS,
  },
  'csv header after comments and blanks': {
    read: 'csv',
    schema: 'a int',
    options: { header: 'true', comment: '#' },
    text: '\ufeff\n# title\n \na\n1\r2\r\n',
  },
  ...under('csv separators', { read: 'csv', schema: 'a string, b string', text: 'a\tb\n"a||"||b|\n\t\nx¦y\n1 2' }, [
    { sep: '\\t' },
    { delimiter: '||' },
    { sep: '¦' },
    { sep: ' ', ignoreLeadingWhiteSpace: 'true' },
    { lineSep: '|' },
  ]),
  ...under('csv in Latin-1', { read: 'csv', schema: 'a string, b int', encoding: 'latin1', text: 'café,1' }, [
    {},
    { encoding: 'ISO-8859-1' },
  ]),
  'csv in UTF-16': {
    read: 'csv',
    schema: 'a string',
    options: { encoding: 'UTF-16', multiLine: 'true' },
    encoding: 'utf16le',
    text: '\ufeffé\r\nb\r\n',
  },
  ...under(
    'csv patterns',
    {
      read: 'csv',
      schema: 'd date, t timestamp',
      options: { dateFormat: 'dd.MM.yyyy', timestampFormat: 'M/d/yyyy h:mm a' },
      text: '09.03.2024,3/9/2024 2:30 PM\n2024-03-09,2024-03-09 14:30:00',
    },
    [{ timeZone: 'America/New_York' }, { enableDateTimeParsingFallback: 'true' }],
  ),
  ...under('csv inferred', { read: 'csv', text: INFERRED }, [
    {},
    { header: 'true' },
    { header: 'true', inferSchema: 'true' },
    { header: 'true', inferSchema: 'true', preferDate: 'false', nullValue: 'a' },
  ]),
  ...under('csv strings written', { write: 'csv', schema: 'a string, `b, c` string, b string', rows: STRING_ROWS }, [
    {},
    { header: 'true', escape: '"', lineSep: '\r\n' },
    { quoteAll: 'true', header: 'true' },
    { quoteAll: 'true', nullValue: 'NA', emptyValue: 'E' },
    { sep: '||', nullValue: 'N||A', emptyValue: '' },
    { sep: ';', quote: "'", comment: 'p' },
    { escapeQuotes: 'false' },
    { ignoreLeadingWhiteSpace: 'false', ignoreTrailingWhiteSpace: 'false', sep: '\t' },
    { quote: '' },
  ]),
  'csv binary written': { write: 'csv', schema: 'a binary', rows: '{"a":"AP8K"}\n{"a":""}' },
  'csv one column written': { write: 'csv', schema: 'a string', rows: '{"a":"x"}\n{}\n{"a":""}' },
  ...under(
    'csv types written',
    {
      write: 'csv',
      schema: 'b boolean, l bigint, f float, d double, m decimal(20,10), day date, t timestamp, n timestamp_ntz',
      rows: lines`
        {"b":true,"l":-9223372036854775808,"f":0.1,"d":1e7,"m":0.0000001,"day":"2024-03-09","t":"2024-03-09T14:30:00.123456Z"}
        {"f":"NaN","d":"-Infinity","m":0,"n":"2024-03-09T14:30:00"}
      `,
    },
    [{}, { sep: '.', dateFormat: 'MMM d, yyyy', timeZone: 'Asia/Kolkata' }],
  ),
  ...under('text', { read: 'text', text: '\ufeffa\r\n\n b|c\rd\n' }, [{}, { lineSep: '|' }, { wholetext: 'true' }]),
  'text written': { write: 'text', schema: 'a string', rows: '{"a":"x\\ny"}\n{}\n{"a":""}' },
};
