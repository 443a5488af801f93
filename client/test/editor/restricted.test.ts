import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { ROOT, startCodeServer } from './code-server';
import { openWindow } from './window';

test('in Restricted Mode a checkpoint opens, and no job runs', async () => {
  const { checkout } = inject('editor');
  const server = await startCodeServer({ packaged: !checkout, trusted: false });
  onTestFinished(() => server.stop());
  const window = await openWindow(server.url, checkout);
  onTestFinished(() => window.close());
  const editor = window.workbench;
  editor.copy(join(ROOT, 'examples'), 'examples');

  await editor.open('examples/dedup_orders.py');
  await editor.command('Streamlens: Run Job');
  await editor.message('runs no job in Restricted Mode').waitFor();
  expect(await editor.page.getByRole('tab', { name: 'Run:' }).count()).toBe(0);

  await editor.command('Streamlens: Open Checkpoint');
  await editor.answer('Open Checkpoint', join(editor.folder, 'examples/checkpoint/'));
  await (await editor.webview('state')).getByText('16 rows').waitFor();
});
