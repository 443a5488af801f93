export const SPARK_VERSIONS = ['3.5', '4.1'] as const;
export type SparkVersion = (typeof SPARK_VERSIONS)[number];

/** The session settings that change what an expression or a file means. */
export interface Semantics {
  readonly version: SparkVersion;
  readonly ansi: boolean;
  readonly timeZone: string;
  readonly caseSensitive: boolean;
}

let machineZone: string | undefined;

/** What a session has when the job sets nothing. Like Spark's, the time zone is the machine's. */
export function defaultSemantics(version: SparkVersion = '4.1'): Semantics {
  machineZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { version, ansi: version === '4.1', timeZone: machineZone, caseSensitive: false };
}

/** Whether two names of columns or fields are one to Spark. */
export function sameName(a: string, b: string, { caseSensitive }: Pick<Semantics, 'caseSensitive'>): boolean {
  return a === b || (!caseSensitive && a.toLowerCase() === b.toLowerCase());
}
