import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

export function findFreePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  return Promise.all(servers.map((server) => once(server, 'listening'))).then(() =>
    servers.map((server) => {
      const { port } = server.address() as AddressInfo;
      server.close();
      return port;
    }),
  );
}
