import { type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici';
import type { AddressGuard } from './address-guard.ts';
import { OutboundError } from './outbound-error.ts';

export type Environment = Record<string, string | undefined>;

/** Returns a dispatcher for the proxy variables in `env`, or undefined if none is set. */
export function createProxyDispatcher(
  env: Environment,
  resolveAllowedAddresses: AddressGuard,
  options: Pool.Options,
): Dispatcher | undefined {
  const httpProxy = getProxyUrl(env, 'HTTP_PROXY');
  const httpsProxy = getProxyUrl(env, 'HTTPS_PROXY');
  if (!httpProxy && !httpsProxy) return undefined;
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy,
    httpsProxy,
    // Without a tunnel, undici forwards http:// requests to the proxy and bypasses the address guard.
    proxyTunnel: true,
    requestTls: { allowH2: options.allowH2 },
    noProxy: env.no_proxy || env.NO_PROXY || '',
    clientFactory: (origin: URL, proxyOptions: object) =>
      createGuardedProxyClient(
        new Pool(origin, { ...proxyOptions, headersTimeout: options.headersTimeout }),
        resolveAllowedAddresses,
      ),
  } as EnvHttpProxyAgent.Options);
}

function getProxyUrl(env: Environment, variableName: string): string {
  const value = (env[variableName.toLowerCase()] || env[variableName] || '').trim();
  if (!value) return '';
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  // undici's SOCKS support sends hostnames to the proxy, which would bypass the address guard.
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Error(`${variableName} must be the http:// or https:// URL of a proxy.`);
  }
  return url.href;
}

/** Sends CONNECT for checked IP addresses, never for hostnames, which the proxy could resolve differently. */
function createGuardedProxyClient(proxy: Pool, resolveAllowedAddresses: AddressGuard): Dispatcher {
  const openTunnel = proxy.connect.bind(proxy);

  async function openGuardedTunnel(options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
    const portSeparatorIndex = options.path.lastIndexOf(':');
    const addresses = await resolveAllowedAddresses(
      options.path.slice(0, portSeparatorIndex).replace(/^\[|\]$/g, ''),
    );
    let lastStatus = '';
    // IPv4 first, as many proxies have no IPv6 route.
    for (const { address, family } of addresses.toSorted((a, b) => a.family - b.family).slice(0, 3)) {
      const path = (family === 6 ? `[${address}]` : address) + options.path.slice(portSeparatorIndex);
      const tunnel = await openTunnel({
        ...options,
        path,
        headers: { ...options.headers, host: path },
      }).catch((error) => {
        throw new OutboundError('network', `The proxy could not be reached (${error.code}).`);
      });
      if (tunnel.statusCode === 200) return tunnel;
      tunnel.socket.on('error', () => {}).destroy();
      lastStatus = String(tunnel.statusCode);
    }
    throw new OutboundError('network', `The proxy responded with ${lastStatus} to CONNECT ${options.path}.`);
  }

  return Object.assign(proxy, { connect: openGuardedTunnel });
}
