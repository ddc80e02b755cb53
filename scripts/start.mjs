// `npm start`: installs and builds, then runs `calbus up` in this process.
const npmPid = process.ppid;
await import('./set-up.mjs');

// npm forwards signals but cannot forward SIGKILL, after which this process would still hold the port and the data directory.
const parentPollTimer = setInterval(() => {
  if (process.ppid === npmPid) return;
  clearInterval(parentPollTimer);
  process.kill(process.pid, 'SIGTERM');
}, 250).unref();

process.argv.splice(2, 0, 'up');
await import('../dist/calbus.js');
