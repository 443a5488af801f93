import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { limits } from '../src/base/limits';
import { ROOT } from './helpers';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** The page of limits, from the comments and values in limits.ts. */
function limitsPage() {
  const source = read('server/src/base/limits.ts').split('export const limits')[1];
  const sections = [...source.matchAll(/^ {2}\/\/ (.+)|\/\*\*([^]+?)\*\/\s+(\w+): (.+),/gm)].map(
    ([, heading, comment, name, written]) => {
      if (heading) return `\n## ${heading}\n\n| Limit | Of |\n| ---: | --- |`;
      const value = written.includes('MiB')
        ? `${(limits[name] / 2 ** 20).toLocaleString('en')} MiB`
        : limits[name].toLocaleString('en');
      return `| ${value} | ${comment
        .replace(/\s*\n\s*\*?/g, ' ')
        .replace(/ +/g, ' ')
        .trim()} |`;
    },
  );
  return `# Limits

Input past one of these is refused with a message that states it, unless its row says otherwise. The page is made from
\`server/src/base/limits.ts\` by \`npm run docs:limits\`.
${sections.join('\n')}
`;
}

test('the page of limits is current, and has every limit', async () => {
  const page = limitsPage();
  expect(page.match(/^\| \d/gm)).toHaveLength(Object.keys(limits).length);
  await expect(page).toMatchFileSnapshot(join(ROOT, 'docs/limits.md'));
});

test('every setting is documented', () => {
  const names = Object.keys(manifest.contributes.configuration.properties).map((name) =>
    name.replace('streamlens.', ''),
  );
  expect(names.filter((name) => !read('docs/cli.md').includes(`| \`${name}\``))).toEqual([]);
});

test.for(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
