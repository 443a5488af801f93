import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { hasErrorCode } from '../base/errors';
import { limits } from '../base/limits';
import { decodeText } from '../base/utf8';
import { DamagedFile, missing } from './damage';

/**
 * Read-only access to a checkpoint's files, by names such as `state/0/1/5.delta`.
 * No name and no link leads outside the folder.
 */
export class Folder {
  readonly root: string;

  constructor(path: string) {
    this.root = realpathSync.native(path);
  }

  /** Nothing, if there is no such folder. */
  list(name: string): string[] {
    return this.access(name, (path) => readdirSync(path)) ?? [];
  }

  stat(name: string): Stats | undefined {
    return this.access(name, (path) => statSync(path));
  }

  read(name: string): Buffer {
    const bytes = this.access(name, (path) => {
      const stats = statSync(path);
      if (!stats.isFile()) throw new DamagedFile(name, 'unreadable', 'is not a file');
      if (stats.size <= limits.stateFileBytes) return readFileSync(path);
      throw new DamagedFile(name, 'unsupported', `is over the limit of ${limits.stateFileBytes} bytes`);
    });
    if (!bytes) throw missing(name);
    return bytes;
  }

  readText(name: string): string {
    return decodeText(this.read(name));
  }

  /** Whether a path, whose links are already resolved, is the folder or lies inside it. */
  contains(path: string): boolean {
    const route = relative(this.root, path);
    return route.split(sep)[0] !== '..' && !isAbsolute(route);
  }

  private access<T>(name: string, use: (path: string) => T): T | undefined {
    try {
      const path = realpathSync.native(join(this.root, name));
      if (!this.contains(path)) throw new DamagedFile(name, 'unreadable', 'leads outside the checkpoint');
      return use(path);
    } catch (error) {
      if (hasErrorCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
      if (!(error instanceof Error && 'code' in error)) throw error;
      throw new DamagedFile(name, 'unreadable', `can't be read (${String(error.code)})`);
    }
  }
}
