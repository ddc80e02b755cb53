import type { ResponseHeaders } from './response-headers.ts';

export interface AuthChallenge {
  /** In lower case, as are the keys of `params`. */
  scheme: string;
  params: Map<string, string>;
}

/** A name with an optional quoted or bare value. */
const ELEMENT_PATTERN = /([^\s,="]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

/**
 * Parses WWW-Authenticate (RFC 9110, 11.6.1). Commas separate both challenges and their parameters, so a name
 * without a value starts a challenge.
 */
export function parseAuthChallenges(headers: ResponseHeaders): AuthChallenge[] {
  const challenges: AuthChallenge[] = [];
  const elements = String(headers['www-authenticate'] ?? '').matchAll(ELEMENT_PATTERN);
  for (const [, name = '', quotedValue, bareValue] of elements) {
    const value = quotedValue?.replace(/\\(.)/g, '$1') ?? bareValue;
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), params: new Map() });
    else challenges.at(-1)?.params.set(name.toLowerCase(), value);
  }
  return challenges;
}
