import { startCodeServer } from './code-server';

// Keeps an editor running for development: tests that are given its address skip packaging and start-up.
const server = await startCodeServer({ packaged: false });
process.stdout.write(`EDITOR_URL=${server.url}\n`);
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    server.stop();
    process.exit();
  });
}
