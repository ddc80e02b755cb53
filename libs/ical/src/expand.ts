import type { CalendarEvent } from './event.ts';
import { SeriesExpander } from './expand-series.ts';
import { collectOccurrences } from './merge-occurrences.ts';
import type { FormattedOccurrence, Occurrence } from './occurrence.ts';
import { OccurrenceResolver } from './occurrence-resolver.ts';
import { CharsetDecoder } from './parse/charset-decoder.ts';
import { ComponentSplitter } from './parse/component-splitter.ts';
import { parseEvent } from './parse/parse-event.ts';
import { groupSeries } from './series.ts';
import { parseWindow } from './time/window.ts';
import { ZoneResolver } from './time/zone-resolver.ts';
import { type Warning, WarningCollector } from './warnings.ts';
import { getZoneWarnings } from './zone-warnings.ts';

export interface ExpandOptions {
  /** An ISO 8601 date or time, local to `tz` when it has no offset. */
  from: string;
  /** Exclusive. */
  to: string;
  /**
   * The IANA zone for all-day events, and for floating times in a file without X-WR-TIMEZONE. UTC by default.
   */
  tz?: string | undefined;
  /** UTF-8 by default. */
  charset?: string | undefined;
}

type ByteSource = Uint8Array | AsyncIterable<Uint8Array>;

/**
 * Parses `source` and returns its occurrences in the window, sorted by start.
 * Rejects with a FeedError for an invalid or oversized file, and with a RangeError for an invalid option.
 */
export async function expand(
  source: ByteSource,
  options: ExpandOptions,
): Promise<{ occurrences: FormattedOccurrence[]; warnings: Warning[] }> {
  const { occurrences, warnings } = await expandLazily(source, options);
  return { occurrences: collectOccurrences(occurrences), warnings };
}

/** Like `expand`, but computes the occurrences during iteration. */
export async function expandLazily(
  source: ByteSource,
  options: ExpandOptions,
): Promise<{ occurrences: Iterable<Occurrence>; warnings: Warning[] }> {
  const window = parseWindow(options);
  const decoder = new CharsetDecoder(options.charset);
  const warnings = new WarningCollector();
  const events: CalendarEvent[] = [];
  const lineNumbers: number[] = [];
  const splitter = new ComponentSplitter(decoder, warnings, (component) => {
    const parseResult = parseEvent(component, decoder);
    if (parseResult.warnings.length) warnings.add(...parseResult.warnings);
    if (!parseResult.event) return;
    events.push(parseResult.event);
    lineNumbers.push(component.lineNumber);
  });
  for await (const chunk of ArrayBuffer.isView(source) ? [source] : source) {
    if (!ArrayBuffer.isView(chunk))
      throw new TypeError(
        'source must be a Uint8Array or an async iterable of Uint8Array chunks, such as Buffer.from(text).',
      );
    splitter.push(chunk);
  }
  const metadata = splitter.end();

  const zones = new ZoneResolver(metadata.zones, metadata.timeZone);
  events.forEach((event, index) => {
    for (const warning of getZoneWarnings(event, zones, lineNumbers[index])) warnings.add(warning);
  });
  const expander = new SeriesExpander();
  const resolver = new OccurrenceResolver(zones, window);
  for (const series of groupSeries(events)) expander.addSeries(series, resolver);
  return { occurrences: expander.getOccurrences(), warnings: warnings.toArray() };
}
