/** The hosts of room calendars, booking pages and meeting bots. A subdomain matches too. */
const SERVICE_HOSTS = new Set(
  `calendar.google.com calendar-server.bounces.google.com imip.me.com teams.ms teams.microsoft.com zoom.us zoom.com
  zoomcrc.com webex.com calendly.com cal.com doodle.com savvycal.com chilipiper.com acuityscheduling.com reclaim.ai
  fireflies.ai otter.ai read.ai gong.io chorus.ai fathom.video tldv.io avoma.com grain.com meetgeek.ai recall.ai
  sembly.ai notta.ai krisp.ai fellow.app`.split(/\s+/),
);

const NON_PERSON_PATTERN =
  /^(do-?not-?reply|no-?reply|notetaker|bot|resource|((meeting|conf|conference|board)[._-]?)?room|(besprechungs|konferenz)?raum|salle)([\d._+-]|$)/;

/** Each subdomain of these is another organization's, although the public suffix list lacks them. */
const TENANT_HOST_PATTERN = /[^.]+\.(onmicrosoft\.com|example\.(com|net|org))$/;

/** Returns the registrable domain of a person's address, or undefined for a mail provider, room or bot. */
export type DomainReader = (address: string) => string | undefined;

export const getHost = (address: string): string => address.slice(address.lastIndexOf('@') + 1);

/** Imports the lists on first use, since they hold over 60,000 domains. */
async function importDomainLists() {
  const [{ default: providerDomains }, { getDomain }] = await Promise.all([
    import('free-email-domains'),
    import('tldts'),
  ]);
  return { providerDomains: new Set<string>(providerDomains), getDomain };
}

let domainLists: ReturnType<typeof importDomainLists> | undefined;

export async function loadDomainReader(): Promise<DomainReader> {
  domainLists ??= importDomainLists();
  const { providerDomains, getDomain } = await domainLists;

  function readDomain(address: string): string | undefined {
    const host = getHost(address);
    const domain = TENANT_HOST_PATTERN.exec(host)?.[0] ?? getDomain(host, { allowPrivateDomains: true });
    if (!domain || !address.includes('@') || NON_PERSON_PATTERN.test(address)) return undefined;
    const isService = host
      .split('.')
      .some((_, index, labels) => SERVICE_HOSTS.has(labels.slice(index).join('.')));
    return isService || providerDomains.has(host) || providerDomains.has(domain) ? undefined : domain;
  }

  const domainsByAddress = new Map<string, string | undefined>();
  return (address) => domainsByAddress.getOrInsertComputed(address, readDomain);
}

export async function loadProviderPredicate(): Promise<(address: string) => boolean> {
  domainLists ??= importDomainLists();
  const { providerDomains } = await domainLists;
  return (address) => providerDomains.has(getHost(address));
}

/** Returns "acme" for acme.com and acme.co.uk, which are taken to be one organization. */
export const getDomainLabel = (domain: string): string => domain.slice(0, domain.indexOf('.'));
