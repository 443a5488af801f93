import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect, inject } from 'vitest';
import { type EditorWindow, openWindow } from './window';
import type { Workbench } from './workbench';

/** A test in the real editor. All share one window and workspace, so each writes files under names of its own. */
export const test = base.extend<{ editorWindow: EditorWindow; editor: Workbench }>({
  editorWindow: [
    // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const { url, checkout } = inject('editor');
      const window = await openWindow(url, checkout);
      await use(window);
      await window.close();
    },
    { scope: 'worker' },
  ],
  editor: async ({ editorWindow: { workbench, faults }, task }, use) => {
    await use(workbench);
    if (task.result?.state === 'fail') {
      const path = join(process.env.SCREENSHOTS ?? tmpdir(), `failed-${task.name.replace(/\W+/g, '-')}.png`);
      await workbench.page.screenshot({ path });
      process.stderr.write(`The editor at the failure: ${path}\n`);
    }
    await workbench.reset();
    expect(faults.splice(0)).toEqual([]);
  },
});
