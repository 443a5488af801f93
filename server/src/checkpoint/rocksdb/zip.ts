import { posix } from 'node:path';
import AdmZip from 'adm-zip';
import * as v from 'valibot';
import { limits } from '../../base/limits';
import { corrupt, cut, decoding, parseJson } from '../damage';
import type { Folder } from '../folder';
import { versionedLines } from '../logs';

const METADATA = v.object({
  sstFiles: v.array(v.object({ dfsSstFileName: v.string(), sizeBytes: v.number() })),
  numKeys: v.number(),
  numInternalKeys: v.optional(v.number(), 0),
  columnFamilyMapping: v.nullish(v.record(v.string(), v.number()), {}),
});

const END_OF_DIRECTORY = Buffer.from('PK\x05\x06');

/** What a RocksDB snapshot consists of. */
export interface ZipMetadata {
  readonly tables: readonly { readonly file: string; readonly size: number }[];
  /** Absent when Spark was told not to count them. */
  readonly keys?: number;
  /** The number that begins the keys of each column family. */
  readonly families: ReadonlyMap<string, number>;
}

/** Reads the zip's `metadata` alone. Sequence numbers order the entries, so RocksDB's manifest is not needed. */
export function readZipMetadata(folder: Folder, file: string): ZipMetadata {
  const bytes = folder.read(file);
  if (!bytes.includes(END_OF_DIRECTORY)) throw cut(file);
  const text = decoding(file, () => {
    const entry = new AdmZip(bytes).getEntry('metadata');
    if (!entry || entry.header.size > limits.stateRecordBytes) throw corrupt(file, 'it holds no metadata');
    return entry.getData().toString();
  });
  const metadata = parseJson(METADATA, versionedLines(text, file, 'RocksDB metadata', 1).lines[0] ?? '', file);
  const tables = metadata.sstFiles.map(({ dfsSstFileName: name, sizeBytes }) => {
    if (!/^[\w.-]+\.sst$/.test(name)) throw corrupt(file, `it lists "${name}", which is no SST file's name`);
    return { file: `${posix.dirname(file)}/SSTs/${name}`, size: sizeBytes };
  });
  return {
    tables,
    keys: metadata.numKeys < 0 ? undefined : metadata.numKeys + metadata.numInternalKeys,
    families: new Map(Object.entries(metadata.columnFamilyMapping)),
  };
}
