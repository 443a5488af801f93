import type { TestProject } from 'vitest/node';
import { ROOT, startCodeServer } from './code-server';

declare module 'vitest' {
  interface ProvidedContext {
    editor: { url: string; checkout?: string };
  }
}

/** Installs the packaged extension in a new editor. With EDITOR_URL, a running one loads this checkout instead. */
export default async function setup(project: TestProject) {
  if (process.env.EDITOR_URL) return project.provide('editor', { url: process.env.EDITOR_URL, checkout: ROOT });
  const server = await startCodeServer();
  project.provide('editor', { url: server.url });
  return () => server.stop();
}
