import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from '../../../server/test/helpers';
import { test } from './harness';

const example = (name: string) => readFileSync(join(ROOT, 'examples', name), 'utf8');
/** The editor draws spaces as U+00A0, and pads a hint with a thinner one. */
const textOf = async (lines) => (await lines.innerText()).replace(/\s/g, ' ');

test('a plan has its fallback as a problem, hints, and a hover', async ({ editor }) => {
  editor.write({ 'marks.plan': example('udf-fallback.plan') });
  const plan = await editor.open('marks.plan');
  await plan.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
  const lines = plan.locator('.view-lines');
  await expect.poll(() => textOf(lines)).toContain('BatchEvalPython row, falls back here');
  expect(await textOf(lines)).toContain('StreamingDeduplicate row, inherited');
  await editor.page.locator('.statusbar-item', { hasText: /\d+\/\d+ vectorized/ }).waitFor();

  await lines.getByText('StreamingDeduplicate', { exact: true }).hover();
  const hover = editor.page.locator('.monaco-hover:visible');
  await expect.poll(() => hover.innerText()).toMatch(/on rows[^]*starts at BatchEvalPython[^]*Basis/);
  await editor.screenshot('marks-plan');
  expect((await editor.problems('mask')).join()).toMatch(/mask takes \d+ operators off Photon[^]*row-fallback/);
});

test('plain text that opens with a plan heading is a plan', async ({ editor }) => {
  editor.write({ 'pasted.txt': example('udf-fallback.plan') });
  const lines = (await editor.open('pasted.txt')).locator('.view-lines');
  await expect.poll(() => textOf(lines)).toContain('falls back here');
});

test('a quick fix bounds the state of a job', async ({ editor }) => {
  editor.write({ 'unbounded.py': example('clicks_to_delta.py').replace('checkpoints/clicks', 'checkpoints/fixed') });
  const job = await editor.open('unbounded.py');
  const lines = job.locator('.view-lines');
  await job.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
  await editor.page.keyboard.press('Control+G');
  await editor.page.locator('.quick-input-box input').fill(':21:10');
  await editor.page.keyboard.press('Enter');
  await editor.command('Quick Fix...');
  await editor.page.locator('.action-widget').getByText('Use dropDuplicatesWithinWatermark').waitFor();
  await editor.screenshot('marks-job');
  await editor.page.keyboard.press('Enter');
  await expect.poll(() => textOf(lines)).toContain('.dropDuplicatesWithinWatermark(["click_id"])');
  await expect.poll(() => job.locator('.squiggly-warning').count()).toBe(0);

  await job.getByText('Plan as Text').click();
  const predicted = editor.page.locator('.monaco-editor[data-uri^="untitled:"] .view-lines');
  await expect.poll(() => textOf(predicted)).toContain('StreamingDeduplicateWithinWatermark unknown');
});

test('a notebook is read across its cells', async ({ editor }) => {
  const cell = (source: string) => ({ cell_type: 'code', metadata: {}, outputs: [], execution_count: null, source });
  const cells = [cell('events = spark.readStream.table("events")'), cell('unique = events.dropDuplicates(["id"])')];
  const metadata = { language_info: { name: 'python' } };
  editor.write({ 'book.ipynb': JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata, cells }) });
  // Until the editor has read its extensions, it would open a notebook as JSON.
  await editor.page.getByRole('tab', { name: 'Streamlens' }).waitFor();
  await editor.page.getByRole('treeitem', { name: 'book.ipynb' }).click();
  const notebook = editor.page.locator('.notebookOverlay');
  await notebook.locator('.squiggly-warning').first().waitFor({ state: 'attached' });
  await expect.poll(() => textOf(notebook)).toContain('dropDuplicates(["id"]) vectorized');
  await editor.screenshot('marks-notebook');
  expect((await editor.problems('keeps every key')).join()).toMatch(/unbounded-state[^]*Ln 1, Col 17/);
});
