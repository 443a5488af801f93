// Loaded into the process that is measured. At its end, it reports what all of its threads used.
if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));
}
