import type { Command } from 'commander';

export function addLspCommand(program: Command): void {
  program
    .command('lsp')
    .description('serve the Language Server Protocol on standard input and output')
    // Clients add their own, such as --stdio and --clientProcessId.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => {
      const [{ createConnection }, { serve }] = await Promise.all([
        import('vscode-languageserver/node'),
        import('../lsp/server'),
      ]);
      serve(createConnection(process.stdin, process.stdout));
    });
}
