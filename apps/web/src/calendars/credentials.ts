/** What saving the form does with the stored credentials, if the user types no others. */
export type CredentialEffect = 'none' | 'kept' | 'removed' | 'dropped' | 'from_link';

function parseLink(link: string): { origin: string; hasCredentials: boolean } | undefined {
  const url = URL.canParse(link) && new URL(link.replace(/^webcals:/i, 'https:'));
  if (!url) return undefined;
  return {
    origin: `${url.protocol}//${url.host.toLowerCase()}`,
    hasCredentials: Boolean(url.username || url.password),
  };
}

/** The API drops stored credentials when the link's scheme, host or port changes. `newLink` may be empty. */
export function getCredentialEffect(
  storedLink: string | null,
  newLink: string,
  { isStored, isRemoved }: { isStored: boolean; isRemoved: boolean },
): CredentialEffect {
  const parsedLink = parseLink(newLink);
  if (parsedLink?.hasCredentials) return 'from_link';
  if (!isStored) return 'none';
  if (parsedLink && parsedLink.origin !== parseLink(storedLink ?? '')?.origin) return 'dropped';
  return isRemoved ? 'removed' : 'kept';
}
