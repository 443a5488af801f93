import { closeSync, openSync, readSync } from 'node:fs';
import { describeError, UserError } from '../base/errors';
import { uninitializedBytes } from '../columnar/bytes';

/** A file that is cut, damaged or of another format. It is what `ignoreCorruptFiles` passes over. */
export class UnreadableFile extends UserError {
  constructor(
    path: string,
    readonly reason: string,
  ) {
    super(`${path}: ${reason}`);
  }
}

/** Gives the file's name to an error from a library or the system. */
export function asFileError(path: string, error: unknown): UserError {
  return error instanceof UserError ? error : new UnreadableFile(path, `it can't be read: ${describeError(error)}`);
}

export function namingFile<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw asFileError(path, error);
  }
}

/** The bytes from `start` up to `end`, or up to the end of the file if that comes first. */
export function readRange(path: string, start: number, end: number): Uint8Array {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = uninitializedBytes(end - start);
    let length = 0;
    for (let count = 1; count > 0 && length < bytes.length; length += count) {
      count = readSync(descriptor, bytes, length, bytes.length - length, start + length);
    }
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}
