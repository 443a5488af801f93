/** The layers of server/src, from the top. A folder imports only itself and the layers below its own. */
const layers = [
  ['cli', 'lsp', 'worker'],
  ['protocol'],
  ['analysis'],
  ['runtime', 'inspect'],
  ['lint'],
  ['planner', 'plan-text', 'pyspark', 'support', 'checkpoint'],
  ['expressions'],
  ['formats'],
  ['columnar'],
  ['spark'],
  ['base'],
];

const inServer = (folders) => `^server/src/(${folders.join('|')})/`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...layers.flatMap((layer, level) =>
      layer.map((folder) => {
        const allowed = [folder, ...layers.slice(level + 1).flat()];
        // `streamlens lsp` starts the language server.
        if (folder === 'cli') allowed.push('lsp');
        // The state viewer's answers are plain data, which the protocol defines and `inspect` makes.
        if (folder === 'inspect') allowed.push('protocol');
        return rule(
          `${folder}-imports-down`,
          { path: inServer([folder]) },
          { path: '^(server|client)/', pathNot: inServer(allowed) },
        );
      }),
    ),
    rule('every-folder-has-a-layer', {}, { path: '^server/src/', pathNot: inServer(layers.flat()) }),
    rule(
      'client-knows-only-the-protocol',
      { path: '^client/src/' },
      { path: '^server/', pathNot: inServer(['protocol', 'base']) },
    ),
    rule(
      'protocol-takes-only-types',
      { path: inServer(['protocol']) },
      { path: '^server/src/', pathNot: inServer(['protocol', 'base']), dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'analysis-touches-no-disk',
      {
        path: inServer(['analysis', 'lint', 'planner', 'pyspark', 'support', 'expressions', 'spark']),
        pathNot: 'analysis/disk',
      },
      { dependencyTypes: ['core'], path: '^(fs|child_process)' },
    ),
    rule(
      'no-network',
      { path: '^(server|client)/src/' },
      { dependencyTypes: ['core'], path: '^(https?|http2|dgram|dns|tls)$' },
    ),
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'server/tsconfig.json' },
  },
};
