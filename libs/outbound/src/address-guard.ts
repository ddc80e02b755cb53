import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { LRUCache } from 'lru-cache';
import { buildConnector } from 'undici';
import { createAddressFilter } from './address-filter.ts';
import { OutboundError } from './outbound-error.ts';

/** Resolves a hostname or IP literal to its allowed addresses. Throws `blocked_address` if there are none. */
export type AddressGuard = (hostname: string) => Promise<[LookupAddress, ...LookupAddress[]]>;

export function createAddressGuard(allowNetworks: readonly string[]): AddressGuard {
  const isAllowed = createAddressFilter(allowNetworks);
  // DNS lookups run in a small thread pool, so all connections to a hostname share one cached lookup.
  const dnsCache = new LRUCache<string, LookupAddress[]>({
    max: 10_000,
    ttl: 10_000,
    ignoreFetchAbort: true,
    fetchMethod: (hostname) => lookup(hostname, { all: true }),
  });

  return async (hostname) => {
    const family = isIP(hostname);
    const addresses = family ? [{ address: hostname, family }] : await dnsCache.forceFetch(hostname);
    const [firstAddress, ...otherAddresses] = addresses.filter(({ address }) => isAllowed(address));
    if (firstAddress) return [firstAddress, ...otherAddresses];
    throw new OutboundError(
      'blocked_address',
      `${hostname} is not a public address. To allow it, add its network to CALBUS_ALLOW_NETWORKS.`,
    );
  };
}

/**
 * Connects only to addresses that `resolveAllowedAddresses` returned, which prevents DNS rebinding after
 * the check.
 */
export function createGuardedConnector(
  resolveAllowedAddresses: AddressGuard,
  options: { timeout: number; allowH2: boolean },
): buildConnector.connector {
  const lookupAllowedAddresses: LookupFunction = (hostname, _options, callback) => {
    resolveAllowedAddresses(hostname).then(
      (addresses) => callback(null, addresses),
      (error) => callback(error, []),
    );
  };
  // With autoSelectFamily, Node tries every address. Its default attempt timeout is too short for
  // high-latency hosts.
  const connectSocket = buildConnector({
    ...options,
    lookup: lookupAllowedAddresses,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: 1500,
  });

  return (target, callback) => {
    if (!isIP(target.hostname)) return connectSocket(target, callback);
    // Node does not call `lookup` for an IP literal.
    resolveAllowedAddresses(target.hostname)
      .then(() => connectSocket(target, callback))
      .catch((error) => callback(error, null));
  };
}
