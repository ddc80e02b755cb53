// Preloaded with --require. Injects a fault into a worker thread when it serializes "FAULT the FAULTY_SERVICE".
if (!require('node:worker_threads').isMainThread) {
  const { stringify } = JSON;
  const markerPattern = new RegExp(`(hang|crash|overflow|exhaust) the ${process.env.FAULTY_SERVICE}`);
  const faults = {
    hang() {
      require('node:fs').writeSync(1, 'thread blocked\n');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    },
    crash: () => process.exit(1),
    exhaust() {
      for (const arrays = []; ;) arrays.push(Array(10_000).fill(0.5));
    },
    overflow: () => 'x'.repeat(2 ** 28).padEnd(2 ** 30),
  };
  JSON.stringify = (...args) => {
    const text = stringify(...args);
    faults[markerPattern.exec(text)?.[1]]?.();
    return text;
  };
}
