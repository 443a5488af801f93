import type { ExtensionContext } from 'vscode';
import { Language } from './language/client';
import { registerLanguage } from './language/register';

let language: Language | undefined;

export function activate(context: ExtensionContext): void {
  language = new Language(context);
  registerLanguage(context, language);
}

export async function deactivate(): Promise<void> {
  await language?.dispose();
}
