import { fileURLToPath } from 'node:url';
import { createVSIX } from '@vscode/vsce';

export const VSIX = 'streamlens.vsix';

/** Packages what is built. Every library is bundled, so no dependency is packed. */
export async function packageExtension(packagePath: string): Promise<void> {
  const cwd = fileURLToPath(new URL('../..', import.meta.url));
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    rewriteRelativeLinks: false,
  });
}
