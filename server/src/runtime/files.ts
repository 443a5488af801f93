import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasErrorCode, UserError } from '../base/errors';

/**
 * A file that appears whole or not at all. Its bytes go to a hidden name, which Spark's readers skip,
 * and get the real one only once they are on the disk.
 */
export class DurableFile {
  /** The bytes written so far. */
  size = 0;
  private readonly temporary: string;
  private descriptor: number | undefined;

  constructor(readonly path: string) {
    this.temporary = join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);
    this.attempt(() => {
      makeFolder(dirname(path));
      this.descriptor = openSync(this.temporary, 'wx');
    });
  }

  /** It is done with the bytes when it returns. */
  write(bytes: Uint8Array): void {
    this.attempt(() => writeFileSync(this.descriptor!, bytes));
    this.size += bytes.length;
  }

  /** Replaces any file of that name. The file survives a power cut from here on. */
  commit(): void {
    this.attempt(() => {
      fsyncSync(this.descriptor!);
      this.close();
      removeChecksums(this.path);
      renameSync(this.temporary, this.path);
      syncFolder(dirname(this.path));
    });
  }

  /** Leaves nothing behind. Harmless after `commit`. */
  discard(): void {
    this.close();
    rmSync(this.temporary, { force: true });
  }

  private close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (this.descriptor !== undefined) this.discard();
      throw new UserError(`Can't write ${this.path}: ${(error as Error).message}`);
    }
  }
}

export function writeDurably(path: string, content: string | Uint8Array): void {
  const file = new DurableFile(path);
  file.write(typeof content === 'string' ? Buffer.from(content) : content);
  file.commit();
}

/** Removes a file, if it is there, along with the checksums that Spark keeps beside it. */
export function removeFile(path: string): void {
  rmSync(path, { force: true });
  removeChecksums(path);
}

/** The names in a folder. One that doesn't exist has none. */
export function listNames(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT')) return [];
    throw error;
  }
}

/** Makes a folder and its parents so that they survive a power cut. */
export function makeFolder(folder: string): void {
  const first = mkdirSync(folder, { recursive: true });
  if (first === undefined) return;
  for (let made = folder; made.length >= first.length && made !== dirname(made); made = dirname(made)) {
    syncFolder(dirname(made));
  }
}

/** Spark refuses a file whose checksum is stale, and accepts one that has none. */
function removeChecksums(path: string): void {
  const name = basename(path);
  for (const checksum of [`.${name}.crc`, `${name}.crc`, `.${name}.crc.crc`]) {
    rmSync(join(dirname(path), checksum), { force: true });
  }
}

function syncFolder(folder: string): void {
  // Windows can't open a folder for syncing, and NTFS journals its names.
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
