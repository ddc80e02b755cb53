import { setTimeout as sleep } from 'node:timers/promises';

/** Exceeds both the ack timeout of a work message and the liveness timeout of a connection. */
const LONG_PAUSE_MS = 12_000;

/** Returns all faults. Each `injectFault` resolves when its target is running again. */
export function listFaults({ cluster, postgres, proxies }) {
  const faults = [];
  const addFault = (kind, target, injectFault) =>
    faults.push({ name: `${kind} ${target.name}`, target, injectFault });

  function addKillAndPauseFaults(name, server, pauseServer) {
    const target = { name };
    addFault('kill', target, async (durationMs) => {
      if (server.running === false)
        throw new Error(
          `The ${name} exited unexpectedly with ${JSON.stringify(await server.exited)}:\n${server.stderr.slice(-3000)}`,
        );
      await server.kill();
      await sleep(durationMs % 1000);
      await server.restart();
    });
    addFault('pause', target, async (durationMs) => {
      const resumeServer = pauseServer();
      await sleep(durationMs);
      resumeServer();
    });
    return target;
  }

  for (const service of cluster.processes) {
    addKillAndPauseFaults(service.args[0], service, () => {
      service.pause();
      return () => service.resume();
    });
  }
  const natsTarget = addKillAndPauseFaults('NATS', cluster.nats, cluster.nats.pause);
  addFault('data-loss', natsTarget, cluster.nats.restartWithoutData);
  addFault('half-open', natsTarget, proxies.nats.blackholeConnections);
  addFault(
    'half-open',
    addKillAndPauseFaults('Postgres', postgres, postgres.pause),
    proxies.postgres.blackholeConnections,
  );
  return faults;
}

/** Yields `faultCount` faults in shuffled rounds without replacement, so that a short run covers many kinds. */
export function* generateFaultSequence(faults, random, faultCount) {
  let remainingFaults = [];
  for (let index = 0; index < faultCount; index++) {
    if (remainingFaults.length === 0) remainingFaults = [...faults];
    const [fault] = remainingFaults.splice(random.nextInt(remainingFaults.length), 1);
    yield { ...fault, durationMs: random.nextBoolean(0.03) ? LONG_PAUSE_MS : 50 + random.nextInt(900) };
  }
}
