import { LRUCache } from 'lru-cache';
import { isTlsUnavailableError } from './error-mapping.ts';

const HTTP_FALLBACK_TTL_MS = 10 * 60_000;

/** Resolves `webcal:` to https or http, and caches the scheme per host. */
export class WebcalSchemeResolver {
  readonly #schemesByHost = new LRUCache<string, 'https' | 'http'>({ max: 10_000 });

  async sendRequest<T>(
    webcalUrl: string,
    hasPassword: boolean,
    sendToUrl: (url: URL) => Promise<T>,
  ): Promise<T> {
    const httpsUrl = replaceWebcalScheme('https', webcalUrl);
    const cachedScheme = this.#schemesByHost.get(httpsUrl.host);
    // A closed port 443 may be a temporary outage, which must not cause a secret to be sent unencrypted.
    const isHttpAllowed = cachedScheme !== 'https' && !(hasPassword && httpsUrl.port === '');
    if (isHttpAllowed && cachedScheme === 'http') return sendToUrl(replaceWebcalScheme('http', webcalUrl));

    try {
      const response = await sendToUrl(httpsUrl);
      this.#schemesByHost.set(httpsUrl.host, 'https');
      return response;
    } catch (error) {
      if (!isHttpAllowed || !isTlsUnavailableError(error)) throw error;
    }
    const response = await sendToUrl(replaceWebcalScheme('http', webcalUrl));
    this.#schemesByHost.set(httpsUrl.host, 'http', { ttl: HTTP_FALLBACK_TTL_MS });
    return response;
  }
}

function replaceWebcalScheme(scheme: string, webcalUrl: string): URL {
  return new URL(scheme + webcalUrl.slice('webcal'.length));
}
