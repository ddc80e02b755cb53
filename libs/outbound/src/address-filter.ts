import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type IpAddress = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const SIX_TO_FOUR = ipaddr.parseCIDR('2002::/16');
/** Azure's platform endpoint, which serves VM configuration from an otherwise public range. */
const AZURE_PLATFORM_ADDRESS = '168.63.129.16';

/** Returns true if `text` is a CIDR block or an IP address in standard notation. */
export function isCidrOrIpAddress(text: string): boolean {
  const [address = '', prefixLength] = text.split('/');
  return (
    isIP(address) !== 0 && (prefixLength === undefined ? ipaddr.isValid(text) : ipaddr.isValidCIDR(text))
  );
}

/** Returns true if `address` is a public IP address. */
export const isPublicAddress = createAddressFilter([]);

/** Returns a predicate that is true for an IP address that is public or within `allowNetworks`. */
export function createAddressFilter(allowNetworks: readonly string[]): (address: string) => boolean {
  const networks = allowNetworks.map(parseNetwork);
  const isInAllowedNetwork = (address: IpAddress) =>
    networks.some((network) => network[0].kind() === address.kind() && address.match(network));

  return (text) => {
    if (!isIP(text) || !ipaddr.isValid(text)) return false;
    // `process` converts an IPv4-mapped IPv6 address to IPv4.
    const address = ipaddr.process(text);
    // Allowing 10.0.0.0/8 does not allow a NAT64 gateway's 10.0.0.0/8, which may be a different network.
    return isInAllowedNetwork(address) || isPublicUnicast(unwrapEmbeddedIpv4(address));
  };
}

function parseNetwork(text: string): [IpAddress, number] {
  if (!isCidrOrIpAddress(text))
    throw new Error(`CALBUS_ALLOW_NETWORKS: "${text}" is neither a CIDR nor an address.`);
  if (text.includes('/')) return ipaddr.parseCIDR(text);
  const address = ipaddr.process(text);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

/** Returns the IPv4 address embedded in a NAT64 or 6to4 `address`, and any other address unchanged. */
function unwrapEmbeddedIpv4(address: IpAddress): IpAddress {
  if (address.kind() === 'ipv4') return address;
  if (address.match(NAT64)) return ipaddr.fromByteArray(address.toByteArray().slice(12));
  if (address.match(SIX_TO_FOUR)) return ipaddr.fromByteArray(address.toByteArray().slice(2, 6));
  return address;
}

function isPublicUnicast(address: IpAddress): boolean {
  if (address.range() !== 'unicast') return false;
  return address.kind() === 'ipv4'
    ? address.toString() !== AZURE_PLATFORM_ADDRESS
    : address.match(GLOBAL_UNICAST);
}
