import { hashBytes, hashText } from './hash.ts';
import { CharsetDecoder } from './parse/charset-decoder.ts';
import type { Component } from './parse/component.ts';
import { ComponentSplitter } from './parse/component-splitter.ts';
import type { FeedMetadata } from './parse/feed-metadata.ts';
import { type EventParseResult, parseEvent } from './parse/parse-event.ts';
import { quoteValue, WarningCollector } from './warnings.ts';

/** An unparsed VEVENT. It remains valid after the scanner advances. */
export class ScannedEvent {
  readonly #component: Component;
  readonly #decoder: CharsetDecoder;
  #fingerprint: number | undefined;

  constructor(component: Component, decoder: CharsetDecoder) {
    this.#component = component;
    this.#decoder = decoder;
  }

  /** The line number of its BEGIN:VEVENT. */
  get lineNumber(): number {
    return this.#component.lineNumber;
  }

  /**
   * A 53-bit hash of its unfolded bytes, excluding DTSTAMP, LAST-MODIFIED, CREATED, unused X- properties,
   * attachments and alarms.
   */
  get fingerprint(): number {
    const { bytes, scope } = this.#component;
    this.#fingerprint ??= scope ? hashText(JSON.stringify([hashBytes(bytes), scope])) : hashBytes(bytes);
    return this.#fingerprint;
  }

  /** Never throws. Its warnings are returned, and not added to the scanner's. */
  parseEvent(): EventParseResult {
    return parseEvent(this.#component, this.#decoder);
  }
}

export interface ScannerOptions {
  onEvent: (event: ScannedEvent) => void;
  /** UTF-8 by default. An unknown label falls back to UTF-8 with a warning. */
  charset?: string | null | undefined;
  /** Receives the warnings about content outside VEVENTs. */
  warnings?: WarningCollector;
}

/** Scans a feed that arrives in chunks of any size. `push` and `end` throw only a FeedError, or what `onEvent` throws. */
export class FeedScanner {
  readonly warnings: WarningCollector;
  readonly #splitter: ComponentSplitter;

  constructor({ onEvent, charset, warnings = new WarningCollector() }: ScannerOptions) {
    const decoder = createDecoder(charset || undefined, warnings);
    this.warnings = warnings;
    this.#splitter = new ComponentSplitter(decoder, warnings, (component) =>
      onEvent(new ScannedEvent(component, decoder)),
    );
  }

  /** The chunk is copied, so its memory may be reused. */
  push(chunk: Uint8Array): void {
    this.#splitter.push(chunk);
  }

  end(): FeedMetadata {
    return this.#splitter.end();
  }
}

/** Falls back to UTF-8: `charset` may come from a feed host, and most unknown labels denote UTF-8 content. */
function createDecoder(charset: string | undefined, warnings: WarningCollector): CharsetDecoder {
  try {
    return new CharsetDecoder(charset);
  } catch {
    const message = `${quoteValue(charset ?? '')} is not an encoding, so UTF-8 was used. Set charset to the file's encoding.`;
    warnings.add({ code: 'bad_encoding', message });
    return new CharsetDecoder();
  }
}
