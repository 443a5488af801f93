/** One question for Spark. `server/scripts/record-formats.ts` records its answers. */
export type Case =
  /** Without a schema, it is inferred. `text` is written in `encoding`, and `file` names a Parquet fixture. */
  | {
      read: string;
      schema?: string;
      options?: Options;
      select?: string[];
      text?: string;
      encoding?: BufferEncoding;
      file?: string;
    }
  /** `rows` are JSON lines. */
  | { write: 'json' | 'csv' | 'text'; schema: string; options?: Options; rows: string }
  | { fromJson: string; options?: Options; inputs: string[] };

export type Options = Record<string, string>;

/** The lines of a template, with backslashes as typed. `→` stands for a tab, `␍` for CR and `·` for a space. */
export function lines(template: TemplateStringsArray) {
  const text = template.raw[0]!.replace(/^\n/, '').replace(/^ +/gm, '');
  return text.replaceAll('→', '\t').replaceAll('␍', '\r').replaceAll('·', ' ');
}

/** The same case under each set of options. */
export function under(name: string, base: Case, variants: Options[]): Record<string, Case> {
  const label = (options: Options) => Object.entries(options).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  return Object.fromEntries(
    variants.map((options) => [name + label(options).join(''), { ...base, options: { ...base.options, ...options } }]),
  );
}
