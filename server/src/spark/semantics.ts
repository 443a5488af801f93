export const SPARK_VERSIONS = ['3.5', '4.1'] as const;
export type SparkVersion = (typeof SPARK_VERSIONS)[number];

/** The session settings that change what an expression or a file means. */
export interface Semantics {
  readonly version: SparkVersion;
  readonly ansi: boolean;
  readonly timeZone: string;
  readonly caseSensitive: boolean;
}

/** What a session has when the job sets nothing. Like Spark's, the time zone is the machine's. */
export function defaultSemantics(version: SparkVersion = '4.1', timeZone: string = machineZone()): Semantics {
  return { version, ansi: version === '4.1', timeZone, caseSensitive: false };
}

let knownZone: string | undefined;

/** Asked for only when it is needed: the first use of Intl takes a twentieth of a small run. */
function machineZone(): string {
  return (knownZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone);
}

/** Whether two names of columns or fields are one to Spark. */
export function sameName(a: string, b: string, { caseSensitive }: Pick<Semantics, 'caseSensitive'>): boolean {
  return a === b || (!caseSensitive && a.toLowerCase() === b.toLowerCase());
}
