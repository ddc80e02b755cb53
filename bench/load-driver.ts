import type { Json } from '@calbus/testkit';
import { type Dispatcher, Pool } from 'undici';

/** The HTTP client for both calbus and the baseline. It is minimal because it shares the CPU with the system under test. */
export class LoadDriver {
  readonly #pool: Pool;
  readonly #headers: Record<string, string>;

  constructor({ url, token = '' }: { url: string; token?: string }) {
    this.#pool = new Pool(url);
    this.#headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  }

  sendRequest(method: string, path: string, body?: object): Promise<Dispatcher.ResponseData> {
    return this.#pool.request({ method, path, headers: this.#headers, body: body && JSON.stringify(body) });
  }

  async requestText(method: string, path: string, body?: object): Promise<string> {
    const response = await this.sendRequest(method, path, body);
    const text = await response.body.text();
    if (response.statusCode >= 300)
      throw new Error(`${method} ${path} returned ${response.statusCode}: ${text}`);
    return text;
  }

  async requestJson(method: string, path: string, body?: object): Promise<Json> {
    return JSON.parse(await this.requestText(method, path, body));
  }

  /** Resolves to the calendar's ID once it has synced. */
  async addCalendar(url: string): Promise<string> {
    const { calendar, job } = await this.requestJson('POST', '/v1/calendars', { url, refreshSeconds: null });
    await this.waitForJobDone(job.id);
    return calendar.id;
  }

  async refreshCalendar(calendarId: string): Promise<void> {
    await this.waitForJobDone(
      (await this.requestJson('POST', `/v1/calendars/${calendarId}/refresh`, {})).job.id,
    );
  }

  async waitForJobDone(jobId: string): Promise<void> {
    const { job } = await this.requestJson('GET', `/v1/jobs/${jobId}?wait=280`);
    if (job.state !== 'done') throw new Error(`Job ${jobId} is not in state done: ${JSON.stringify(job)}`);
  }

  /** Queries the occurrences of the 31 days that start `offsetDays` after 1 March 2026. */
  queryMonth(calendarId: string, offsetDays = 0): Promise<string> {
    const toTimestamp = (dayOfMarch: number): string =>
      new Date(Date.UTC(2026, 2, dayOfMarch + offsetDays)).toISOString();
    const query = new URLSearchParams({
      calendar: calendarId,
      from: toTimestamp(1),
      to: toTimestamp(32),
      limit: '5000',
    });
    return this.requestText('GET', `/v1/occurrences?${query}`);
  }

  /** Returns one sorted key per occurrence in the window, comparable between calbus and the baseline. */
  async listOccurrenceKeys(
    calendarId: string,
    { from, to }: { from: string; to: string },
  ): Promise<string[]> {
    const occurrenceKeys: string[] = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const query = new URLSearchParams({
        calendar: calendarId,
        from,
        to,
        limit: '5000',
        ...(cursor && { cursor }),
      });
      const page: Json = await this.requestJson('GET', `/v1/occurrences?${query}`);
      for (const { uid, start, end, summary } of page.items)
        occurrenceKeys.push([Date.parse(start), Date.parse(end), uid, summary].join());
      cursor = page.next;
    }
    return occurrenceKeys.sort();
  }
}
