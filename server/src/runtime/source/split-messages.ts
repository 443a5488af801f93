import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { listFiles } from './listing';

/**
 * Kafka's `maxOffsetsPerTrigger`. A batch is made of whole files, so a sample is copied into files of that many
 * messages. They keep its modification time, and so its place in the order, from one run to the next.
 */
export function splitMessages(sample: string, folder: string, messagesPerFile: number): void {
  rmSync(folder, { recursive: true, force: true });
  for (const { path, modified } of listFiles({ root: sample, subfolders: 'nested' }).files) {
    const parts = join(folder, relative(sample, path) || basename(path));
    mkdirSync(parts, { recursive: true });
    // Latin-1 gives each byte back as it was.
    const lines = readFileSync(path, 'latin1').split(/(?<=\n)/);
    for (let first = 0; first < lines.length; first += messagesPerFile) {
      const part = join(parts, `from-line-${`${first + 1}`.padStart(9, '0')}`);
      writeFileSync(part, lines.slice(first, first + messagesPerFile).join(''), 'latin1');
      utimesSync(part, new Date(modified), new Date(modified));
    }
  }
}
