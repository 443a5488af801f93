import { type Case, lines, under } from './cases';

const VALUES = String.raw`null true 0 -0 -0.0 1 -129 200 40000 3000000000 9223372036854775807 9223372036854775808
  1.0 1.50 1e3 1.005 0.1234567890123456789 1e400 16777217.000000001 NaN -Infinity +INF "" "1" "1,234.5" "true" "NaN"
  "+INF" "Inf" "aGk=" "aGk" "2024-03-09" "2024-3-9T1:2:3" "2024-03-09T14:30:00.123456789+01:00" "2024-02-30" "123"
  "2024-03-09T14:30:00Z" "0001-01-01" [] [1,"a"] {} {"a":1.50,"b":[null,"\u00e9\/"]}`.split(/\s+/);

const TYPES =
  'boolean tinyint smallint int bigint float double decimal(6,2) decimal(30,10) string binary date timestamp timestamp_ntz';

const BROKEN = lines`
  {"a":1,"b":"x"}

  ·→
  {"a":"one","b":"y"}
  {"a":2,"b":"cut
  {"a":3,"b":tru}
  {"a":4,}
  {"a":5 "b":"z"}
  {"a":6} trailing
  {"a":7}{"a":8}
  {"a":9,"a":10,"b":"p","b":null}
  {"A":11,"other":{"deep":[1,{"a":2}]}}
  [{"a":12},{"a":13}]
  [{"a":14},{"a":"x","b":"kept"}]
  [{"a":15},null]
  [{"a":16},7]
  []
  null
  17
  "text"
  a,b
  {"a":18,"b":"bad \q escape"}
  {"a":19,"b":"\ud83d\ude00 \ud83d \u0000\"\\\b\f\n\r\t"}
`;

const NESTED = lines`
  {"s":{"x":1,"y":"a"},"l":[1,null,3],"m":{"k":1,"j":null},"ls":[{"x":1},null],"z":1}
  {"s":{"x":"bad","y":"b"},"l":[1,"bad",{"z":9},3],"m":{"k":"bad","j":2},"ls":[{"x":"bad"},{"x":2}],"z":2}
  {"s":[1],"l":{"z":9},"m":[],"ls":{"x":1},"z":3}
  {"s":"","l":"","m":"","ls":[7,{"x":1}],"z":4}
  {"s":{},"l":[],"m":{"k":1,"k":2},"ls":[[]],"z":5}
  {"z":6,"l":[1,2,]}
  {"z":7,"s":{"x":1
  {"z":8,"s":{"x":None},"l":[1]}
  {"s":{"x":1,},"z":11}
  {"l":[1,None,3],"z":12}
  {"z":13,"s":{"x":1 T},"l":[]}
  {"z":9,"ls":[{"x":
  {"z":10,"other":{"x":None}}
`;

const LOOSE = lines`
  {'a':1,'b':'it\'s "x"'}
  {a:2,b_$:3}
  {"a":007,"b":007}
  {"a":4 /* note */,"b":"x"} // note
  {"a":5,"b":"\$"}
  {"a":6,"b":"→"}
  {"a":7,"b":NaN}
  {"a":+8}
  {"a":9,"b":.5}
  {"a":10,"b":5.}
  {"a":11,"b": { "c" : [ 1e2 , "\u0041" ] } }
`;

const TIMES = lines`
  {"d":"09.03.2024","t":"09.03.2024 14:30","n":"09.03.2024 14:30"}
  {"d":"2024-03-09","t":"2024-03-09 14:30:00","n":"2024-03-09 14:30:00"}
  {"d":"9.3.2024","t":1700000000}
`;

const INFERRED = lines`
  {"id":1,"n":1,"f":1,"s":"a","big":12345678901234567890,"o":{"b":1},"l":[1],"e":[],"none":null,"mix":1,"eo":{}}
  {"id":2,"n":"","f":2.50,"s":2,"big":1,"o":{"a":[{"x":1},{"y":true}]},"l":[2.5,null],"mix":{"a":1},"Z":"1.5"}
  [{"t":"2024-03-09T14:30:00Z","d":"2024-03-09"}]
  {"cut":1
`;

const ALL_TYPES =
  'b boolean, i int, l bigint, f float, d double, m decimal(20,10), s string, y binary, day date, t timestamp, n timestamp_ntz, a array<string>, p map<string,double>, o struct<x:int,`y"`:string>';
const ALL_VALUES = lines`
  {"b":true,"i":-1,"l":-9223372036854775808,"f":0.1,"d":1e7,"m":0.0000001,"s":"a\"\\/\u0001\u007f\n é😀\u2028","y":"AP8="}
  {"day":"0001-01-01","t":"2024-03-09T14:30:00.123456Z","n":"1969-12-31T23:59:59.9995","a":["x",null],"p":{"k":null,"n":"NaN"}}
  {"f":"-Infinity","d":-0.0,"m":0,"s":"","y":"","day":"+12345-01-01","t":"1850-01-01T00:00:00Z","a":[],"p":{},"o":{}}
  {"f":1e-5,"d":123456.789,"m":-12.5,"o":{"y\"":"q"}}
  {}
`;

const PAYLOADS = [...BROKEN.split('\n'), '{"b": { "c" : [1.50, 1e2, -0, NaN, "\\u00e9😀\\n"] }}', '{"b":1.10}'];

export const jsonCases: Record<string, Case> = {
  ...Object.fromEntries(
    TYPES.split(' ').map((type) => [
      `json values as ${type}`,
      { read: 'json', schema: `v ${type}, _corrupt_record string`, text: VALUES.map((v) => `{"v":${v}}\n`).join('') },
    ]),
  ),
  ...under('json broken records', { read: 'json', schema: 'a int, _corrupt_record string, b string', text: BROKEN }, [
    {},
    { mode: 'dropMalformed' },
    { mode: 'FAILFAST' },
    { columnNameOfCorruptRecord: 'b' },
  ]),
  'json unread columns spoil nothing': {
    read: 'json',
    schema: 'a int, b string',
    select: ['b'],
    options: { mode: 'DROPMALFORMED' },
    text: BROKEN,
  },
  'json nested': {
    read: 'json',
    schema:
      's struct<x:int,y:string>, l array<int>, m map<string,int>, ls array<struct<x:int>>, z int, _corrupt_record string',
    text: NESTED,
  },
  ...under('json loose syntax', { read: 'json', schema: 'a int, b string', text: LOOSE }, [
    {},
    { allowSingleQuotes: 'false', allowNonNumericNumbers: 'false' },
    { allowComments: 'true', allowUnquotedFieldNames: 'true', allowNumericLeadingZeros: 'true' },
    { allowBackslashEscapingAnyCharacter: 'true', allowUnquotedControlChars: 'true' },
    { encoding: 'UTF-8' },
  ]),
  ...under(
    'json patterns',
    {
      read: 'json',
      schema: 'd date, t timestamp, n timestamp_ntz',
      options: {
        dateFormat: 'dd.MM.yyyy',
        timestampFormat: 'dd.MM.yyyy HH:mm',
        timestampNTZFormat: 'dd.MM.yyyy HH:mm',
      },
      text: TIMES,
    },
    [{}, { timeZone: 'Asia/Kolkata' }, { enableDateTimeParsingFallback: 'true' }],
  ),
  'json BOM, CRLF and CR': { read: 'json', schema: 'a int', text: '\ufeff{"a":1}\r\n\r\n{"a":2}\r{"a":3}' },
  'json lineSep': { read: 'json', schema: 'a int', options: { lineSep: '||' }, text: '{"a":\n1}||{"a":2}||' },
  'json Latin-1': {
    read: 'json',
    schema: 'a string',
    options: { encoding: 'ISO-8859-1', lineSep: '\n' },
    encoding: 'latin1',
    text: '{"a":"é\u0080"}',
  },
  'json not UTF-8': {
    read: 'json',
    schema: 'n int, a string',
    encoding: 'latin1',
    text: '{"n":1,"a":"café x"}\n{"n":2}',
  },
  'json UTF-16': {
    read: 'json',
    schema: 'a string',
    options: { encoding: 'UTF-16LE', multiLine: 'true' },
    encoding: 'utf16le',
    text: '{"a":"é"}',
  },
  ...Object.fromEntries(
    Object.entries({
      array: '\ufeff[\n {"a": 1, "b": { "c": 1.50 }},\n {"a": 2}\n]\n',
      'partial array': '[{"a":1},\n{"a":"x"}]',
      lines: '{"a":1}\n{"a":2}\n',
      cut: '[{"a":1},\n{"a"',
      blank: '\n',
    }).map(([name, text]) => [
      `json multiLine ${name}`,
      { read: 'json', schema: 'a int, b string, _corrupt_record string', options: { multiLine: 'true' }, text },
    ]),
  ),
  ...under('json inferred', { read: 'json', text: INFERRED }, [
    {},
    { primitivesAsString: 'true', mode: 'DROPMALFORMED' },
    { prefersDecimal: 'true', dropFieldIfAllNull: 'true' },
    { inferTimestamp: 'true' },
  ]),
  ...under('json written', { write: 'json', schema: ALL_TYPES, rows: ALL_VALUES }, [
    {},
    { ignoreNullFields: 'false', lineSep: '\r\n' },
    { timeZone: 'Europe/Amsterdam' },
    { dateFormat: 'd "MMM" yy', timestampFormat: 'yyyy-MM-dd HH:mm:ss.SSSSSS' },
  ]),
  'from_json struct': { fromJson: 'struct<a:int,b:string,_corrupt_record:string>', inputs: PAYLOADS },
  'from_json array of structs': { fromJson: 'array<struct<a:int,b:string>>', inputs: PAYLOADS },
  'from_json array': { fromJson: 'array<int>', inputs: ['[1,null]', '[1,"x"]', '{"a":1}', '1', '', '[', 'null'] },
  'from_json map': { fromJson: 'map<string,int>', inputs: PAYLOADS },
  'from_json FAILFAST': { fromJson: 'struct<a:int>', options: { mode: 'FAILFAST' }, inputs: ['{"a":"x"}'] },
};
