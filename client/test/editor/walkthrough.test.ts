import { expect } from 'vitest';
import { test } from './harness';

test('the walkthrough opens a sample plan and a sample checkpoint', async ({ editor }) => {
  const { page } = editor;
  const openWalkthrough = async () => {
    await editor.command('Welcome: Open Walkthrough...');
    await editor.pick('Get Started with Streamlens');
  };
  await openWalkthrough();
  const openPlan = page.getByRole('button', { name: 'Open the Sample Plan', exact: true });
  await openPlan.waitFor();
  await editor.screenshot('walkthrough');
  await openPlan.click();
  await page.locator('.monaco-editor[data-uri$="udf-fallback.plan"]').getByText('off Photon').waitFor();

  await openWalkthrough();
  await page.getByText('Find a key in a checkpoint', { exact: true }).click();
  await page.getByRole('button', { name: 'Open the Sample Checkpoint', exact: true }).click();
  const viewer = await editor.webview('state');
  await expect.poll(() => viewer.locator('body').innerText()).toMatch(/evt-\d+/);
});
