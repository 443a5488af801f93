import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { expect } from 'vitest';
import { unpackCheckpoint } from '../../../server/test/checkpoint/fixtures';
import { test } from './harness';
import { gridRows, type Workbench } from './workbench';

async function openCheckpoint(editor: Workbench, folder: string) {
  await editor.command('Streamlens: Open Checkpoint');
  await editor.answer('Open Checkpoint', join(editor.folder, folder, '/'));
  return editor.webview('state');
}

async function filter(view: Frame, condition: string) {
  await view.getByLabel('Where').fill(condition);
  await view.getByLabel('Where').press('Enter');
}

const firstCells = (view: Frame, count: number) => async () =>
  (await gridRows(view)).map((row) => row.slice(0, count).join(' '));

test('a RocksDB checkpoint is filtered, taken back a batch, and its ListState expanded', async ({ editor }) => {
  editor.copy(unpackCheckpoint('rocksdb-changelog-tws-spark41'), 'sessions');
  await editor.page.locator('.explorer-viewlet .pane-header').first().hover();
  await editor.page.getByRole('button', { name: 'Refresh Explorer' }).click();
  await editor.page.getByRole('treeitem', { name: 'sessions' }).click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: 'Open Checkpoint' }).click({ delay: 300 });
  const view = await editor.webview('state');

  await editor.page.getByRole('tab', { name: 'Streamlens' }).click();
  await editor.page.getByRole('treeitem', { name: 'totals' }).click();
  await view.getByRole('columnheader', { name: 'seen' }).waitFor();
  await filter(view, "key.user = 'bo'");
  await expect.poll(firstCells(view, 3)).toEqual(['bo 9 evt-00022']);
  await view.getByLabel('Batch', { exact: true }).selectOption('0');
  await expect.poll(firstCells(view, 3)).toEqual(['bo 2 evt-00006']);

  await view.getByRole('gridcell', { name: 'bo' }).click();
  await view.getByRole('button', { name: 'History of this key' }).click();
  await expect
    .poll(() => view.locator('key-history li > p').allInnerTexts())
    .toEqual(['Added in batch 0', 'Changed in batch 2', 'Changed in batch 4']);
  await editor.screenshot('state-history');

  await view.getByLabel('Batch', { exact: true }).selectOption('5 (latest)');
  await editor.page.getByRole('treeitem', { name: 'history' }).click();
  await view.getByRole('gridcell', { name: '4 elements' }).click();
  await view.getByRole('button', { name: '4 elements' }).click();
  await view.getByRole('button', { name: 'evt-00020' }).click();
  expect(await view.locator('list-elements .field').allInnerTexts()).toEqual(['id\nevt-00020', 'amount\n33']);
  await editor.screenshot('state-list');
  await editor.command('View: Show Explorer');
});

test('a long table is sorted and walked by keyboard, and its filtered rows are exported', async ({ editor }) => {
  editor.copy(unpackCheckpoint('rocksdb-changelog-large-spark41'), 'large');
  const view = await openCheckpoint(editor, 'large');
  await view.getByText('3,000 rows').waitFor();
  await view.getByRole('columnheader').first().getByRole('button').press('Enter');
  await view.locator('[aria-sort="ascending"]').waitFor();
  const [lowest] = await firstCells(view, 1)();
  await editor.page.keyboard.press('Enter');
  await view.locator('[aria-sort="descending"]').waitFor();
  await view.getByRole('grid').press('End');
  await view.getByRole('grid').press('Enter');
  await view.getByRole('complementary').getByText(lowest!).waitFor();
  await view.getByRole('heading', { name: 'Row 3,000' }).waitFor();
  await editor.screenshot('state-large');

  await filter(view, 'nonsense > 1');
  await view.getByText('The filter could not be applied').waitFor();
  await editor.screenshot('state-bad-filter');
  await filter(view, `key.event_id = '${lowest}'`);
  await view.getByText('1 row', { exact: true }).waitFor();
  await view.getByRole('button', { name: 'Export' }).click();
  await editor.pick('JSON Lines');
  await editor.answer('Export State', join(editor.folder, 'found.jsonl'));
  await editor.message('Exported 1 row').waitFor();
  expect(JSON.parse(readFileSync(join(editor.folder, 'found.jsonl'), 'utf8')).key.event_id).toBe(lowest);
});

test('differences, charts and pinned settings', async ({ editor }) => {
  editor.copy(unpackCheckpoint('rocksdb-sst-window-spark41'), 'windows');
  const view = await openCheckpoint(editor, 'windows');
  await view.getByLabel('Show').selectOption('Changes since 0');
  await expect.poll(async () => new Set(await firstCells(view, 1)())).toEqual(new Set(['added', 'removed']));
  await editor.screenshot('state-changes');

  await view.getByRole('tab', { name: 'State' }).press('ArrowRight');
  await expect.poll(() => view.getByRole('figure').count()).toBe(4);
  await editor.screenshot('state-charts');

  await view.getByRole('tab', { name: 'Settings' }).click();
  expect(await view.locator('dt:text-is("spark.sql.shuffle.partitions") + dd').innerText()).toBe('2');
  await editor.screenshot('state-settings');
});

test('damage is named above the rows that survive, and in the health view', async ({ editor }) => {
  editor.copy(unpackCheckpoint('hdfs-dedup-spark41'), 'damaged');
  truncateSync(join(editor.folder, 'damaged/state/0/1/3.delta'), 30);
  const view = await openCheckpoint(editor, 'damaged');
  expect(await view.getByRole('alert').innerText()).toMatch(/incomplete.*3\.delta/);
  await view.getByRole('gridcell').first().waitFor();
  await editor.screenshot('state-damaged');
  await view.getByRole('tab', { name: 'Health' }).click();
  await view.getByRole('listitem').filter({ hasText: '3.delta' }).waitFor();
  await editor.screenshot('state-health');
  await view.getByRole('button', { name: 'Show the state after batch 1' }).click();
  await view.getByText('16 rows').waitFor();
  expect(await view.getByRole('alert').count()).toBe(0);
});

test('a folder that is no checkpoint says so', async ({ editor }) => {
  editor.write({ 'notes/notes.txt': '' });
  const view = await openCheckpoint(editor, 'notes');
  expect(await view.getByRole('alert').innerText()).toMatch(/notes.* not a checkpoint/);
  await editor.screenshot('state-none');
});
