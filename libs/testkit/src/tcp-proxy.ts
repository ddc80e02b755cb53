import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A TCP proxy between services and a server, for injecting network faults. */
export interface TcpProxy {
  /** `serverUrl` with the port of the proxy. */
  url: string;
  /** Makes the existing connections half-open: their data is discarded, and neither peer receives a FIN. */
  blackholeConnections(): void;
  stop(): void;
}

export async function startTcpProxy(serverUrl: string): Promise<TcpProxy> {
  const upstreamUrl = new URL(serverUrl);
  const sockets = new Set<Socket>();
  let generation = 0;

  function forwardData(source: Socket, destination: Socket): void {
    const connectionGeneration = generation;
    sockets.add(source);
    source.on('data', (bytes) => connectionGeneration === generation && destination.write(bytes));
    source.on('error', () => {});
    source.on('close', () => {
      sockets.delete(source);
      if (connectionGeneration === generation) destination.end();
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: upstreamUrl.hostname, port: Number(upstreamUrl.port), noDelay: true });
    forwardData(client, upstream);
    forwardData(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const proxyUrl = new URL(serverUrl);
  proxyUrl.port = String((server.address() as AddressInfo).port);
  return {
    url: proxyUrl.href,
    blackholeConnections: () => void generation++,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
