import { copyFileSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** Files that the server finds with `import.meta.resolve`. They are copied beside the bundles. */
const assets = [
  'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-python/tree-sitter-python.wasm',
  // These packages don't export their WebAssembly files.
  './node_modules/snappy-wasm/es/snappy_bg.wasm',
  './node_modules/lz4-wasm-nodejs/lz4_wasm_nodejs_bg.wasm',
  './node_modules/@bokuweb/zstd-wasm/dist/common/zstd.wasm',
];

const serverEntries = {
  cli: 'server/src/cli/main.ts',
  lsp: 'server/src/lsp/main.ts',
  worker: 'server/src/worker/main.ts',
  'scan-thread': 'server/src/inspect/scan-thread.ts',
  thread: 'server/src/runtime/engine/thread.ts',
};

const webviewEntries = Object.fromEntries(
  readdirSync('client/src/webviews')
    .map((name) => [name, `client/src/webviews/${name}/main.ts`])
    .filter(([, entry]) => existsSync(entry)),
);

const common = { bundle: true, minifySyntax: true, minifyWhitespace: true, metafile: true, logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  // Split into chunks, so that a command loads only the code that it uses.
  build({
    ...common,
    entryPoints: Object.fromEntries(Object.entries(serverEntries).filter(([, entry]) => existsSync(entry))),
    outdir: 'dist',
    platform: 'node',
    target: 'node20',
    format: 'esm',
    mainFields: ['module', 'main'],
    splitting: true,
    define: { 'import.meta.resolve': '__resolveAsset' },
    banner: {
      js: `import { createRequire as __createRequire } from 'node:module';
import { fileURLToPath as __fileURLToPath } from 'node:url';
const require = __createRequire(import.meta.url);
const __dirname = __fileURLToPath(new URL('.', import.meta.url));
const __resolveAsset = (name) => new URL(name.split('/').pop(), import.meta.url).href;`,
    },
  }),
  build({
    ...common,
    entryPoints: ['client/src/extension.ts'],
    outfile: 'dist/extension.cjs',
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    external: ['vscode'],
  }),
  build({
    ...common,
    entryPoints: webviewEntries,
    outdir: 'dist/webviews',
    format: 'iife',
    target: 'es2023',
    loader: { '.ttf': 'file' },
  }),
]);
for (const asset of assets) copyFileSync(new URL(import.meta.resolve(asset)), `dist/${basename(asset)}`);
