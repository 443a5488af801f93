import { fileURLToPath } from 'node:url';

/** What Java's `URI` escapes in a path. Letters of other scripts, and `+=,@&()'`, stay as they are. */
const ESCAPED = /[\p{Cc}\p{Z}"#%<>?[\\\]^`{|}]/gu;

/** An absolute path as Spark's logs spell it. Spelled in any other way, Spark would read the file again. */
export function toSparkUri(path: string): string {
  const slashed = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
  const prefix = slashed.startsWith('//') ? 'file:' : slashed.startsWith('/') ? 'file://' : 'file:///';
  return prefix + slashed.replace(ESCAPED, encodeURIComponent);
}

/** The path that an entry of a log names, or `undefined` if it is not on this machine. */
export function fromSparkUri(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}
