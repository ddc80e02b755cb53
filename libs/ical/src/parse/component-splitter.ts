import { FeedError } from '../feed-error.ts';
import type { WarningCollector } from '../warnings.ts';
import type { CharsetDecoder } from './charset-decoder.ts';
import type { Component, WarningHandler } from './component.ts';
import { type FeedMetadata, FeedMetadataCollector } from './feed-metadata.ts';
import { LineUnfolder } from './line-unfolder.ts';
import { EXTENSION_PROPERTIES } from './parse-event.ts';
import { Preamble } from './preamble.ts';
import { VtimezoneParser } from './vtimezone-parser.ts';

const MAX_EVENT_BYTES = 32 * 1024 * 1024;
const MAX_DEPTH = 16;
const SLICE_BYTES = 32 * 1024;
/** The line prefix length that suffices to recognize a BEGIN or END line. */
const LINE_PREFIX_BYTES = 256;

const BOUNDARY = /^(BEGIN|END) *: *([A-Z][A-Z\d-]*)[\0-\x20]*$/;
/**
 * Multi-line text that was not folded can contain "Begin: noon", so inside an event only these lines open a
 * component.
 */
const NESTED_BEGIN = /^(BEGIN:[A-Z][A-Z\d-]*\s*$|\w+ *: *([Vv][A-Za-z]{4}|[Xx]-))/;
/** White space and byte order marks, which may precede a VCALENDAR. */
const LEADING_PADDING = /^(?:[ \t\v\f]|\xef\xbb\xbf)+/;

/** Determines how the lines of the innermost open component are handled. */
type SplitterState = 'start' | 'outside' | 'calendar' | 'event' | 'zone' | 'observance' | 'ignored';

interface OpenComponent {
  name: string;
  state: SplitterState;
  lineNumber: number;
}

/** Tracks component nesting and splits a feed into unparsed VEVENTs. */
export class ComponentSplitter {
  readonly #decoder: CharsetDecoder;
  readonly #onEvent: (event: Component) => void;
  readonly #warn: WarningHandler;
  readonly #metadata: FeedMetadataCollector;
  readonly #unfolder = new LineUnfolder(() => this.#handleLine());
  readonly #preamble = new Preamble();
  readonly #openComponents: OpenComponent[] = [];
  #state: SplitterState = 'start';
  #lineNumbers: number[] = [];
  #zoneParser: VtimezoneParser | undefined;

  constructor(decoder: CharsetDecoder, warnings: WarningCollector, onEvent: (event: Component) => void) {
    this.#decoder = decoder;
    this.#onEvent = onEvent;
    this.#warn = (code, message, lineNumber) => warnings.add({ code, message, line: lineNumber });
    this.#metadata = new FeedMetadataCollector(decoder, this.#warn);
  }

  push(chunk: Uint8Array): void {
    for (let offset = 0; offset < chunk.length; offset += SLICE_BYTES) {
      this.#unfolder.push(this.#decoder.toAsciiCompatible(chunk.subarray(offset, offset + SLICE_BYTES)));
      this.#limitPartialLine();
    }
  }

  end(): FeedMetadata {
    this.#unfolder.push(this.#decoder.flush());
    this.#unfolder.endLine();
    if (this.#state === 'start') throw this.#preamble.createError();
    if (this.#state !== 'outside')
      throw new FeedError(
        'truncated',
        `The calendar is truncated at line ${this.#unfolder.lineNumber}, before END:VCALENDAR.`,
      );
    return this.#metadata.getMetadata();
  }

  #limitPartialLine(): void {
    const unfolder = this.#unfolder;
    const isOutsideCalendar = this.#state === 'start' || this.#state === 'outside';
    if (isOutsideCalendar) this.#trimLineStart();
    if (isOutsideCalendar || this.#state === 'ignored' || this.#isUnusedProperty())
      unfolder.truncateLine(LINE_PREFIX_BYTES + 1);
    else this.#assertSizeLimit(unfolder.lineEnd - unfolder.retainedStart);
  }

  #assertSizeLimit(byteCount: number): void {
    if (byteCount <= MAX_EVENT_BYTES) return;
    const { name, lineNumber } = this.#openComponents.at(-1) as OpenComponent;
    throw new FeedError(
      'too_large',
      `The ${name} at line ${lineNumber} exceeds the limit of 32 MiB, excluding attachments.`,
    );
  }

  /**
   * Discards the current line's leading white space and byte order marks, and returns the prefix of the
   * remainder.
   */
  #trimLineStart(): string {
    const unfolder = this.#unfolder;
    for (
      let match = LEADING_PADDING.exec(unfolder.getLinePrefix(LINE_PREFIX_BYTES));
      match;
      match = LEADING_PADDING.exec(unfolder.getLinePrefix(LINE_PREFIX_BYTES))
    )
      unfolder.retainedStart = unfolder.lineStart += match[0].length;
    return unfolder.getLinePrefix(LINE_PREFIX_BYTES);
  }

  /** Whether the current line is an unused property that is large or changes on every fetch. */
  #isUnusedProperty(): boolean {
    const unfolder = this.#unfolder;
    switch ((unfolder.bytes[unfolder.lineStart] as number) | 32) {
      case 97:
        return unfolder.isProperty('ATTACH');
      case 99:
        return unfolder.isProperty('CREATED');
      case 100:
        return unfolder.isProperty('DTSTAMP');
      case 108:
        return unfolder.isProperty('LAST-MODIFIED');
      case 120:
        return (
          this.#state === 'event' &&
          unfolder.bytes[unfolder.lineStart + 1] === 45 &&
          unfolder.lineEnd > unfolder.lineStart + 1 &&
          !EXTENSION_PROPERTIES.some((name) => unfolder.isProperty(name))
        );
      default:
        return false;
    }
  }

  #handleLine(): void {
    const unfolder = this.#unfolder;
    const state = this.#state;
    if (state === 'start' || state === 'outside') {
      this.#handleLineOutsideCalendar(this.#trimLineStart());
      return;
    }
    const firstLetterCode = (unfolder.bytes[unfolder.lineStart] as number) | 32;
    if ((firstLetterCode === 98 || firstLetterCode === 101) && this.#handleBoundary()) return;
    if (state === 'ignored' || this.#isUnusedProperty()) return;

    this.#assertSizeLimit(unfolder.lineEnd - unfolder.retainedStart);
    unfolder.retainLine();
    this.#lineNumbers.push(unfolder.lineNumber);
  }

  #handleLineOutsideCalendar(text: string): void {
    const [, keyword, name] = BOUNDARY.exec(text.toUpperCase()) ?? [];
    const { lineNumber } = this.#unfolder;
    if (keyword === 'BEGIN' && name === 'VCALENDAR') {
      if (this.#state === 'start' && !this.#preamble.isEmpty)
        this.#warn('bad_line', 'The lines above BEGIN:VCALENDAR were skipped.', lineNumber);
      this.#beginComponent(name);
    } else if (this.#state === 'start') {
      this.#preamble.addLine(text);
      // Skipping these lines would lose an event.
      if (name === 'VEVENT') throw this.#preamble.createError();
    } else if (keyword === 'BEGIN' && name === 'VEVENT')
      this.#warn('bad_nesting', 'An event after END:VCALENDAR was ignored.', lineNumber);
  }

  /** Returns true if the current line was consumed as a BEGIN or END line. */
  #handleBoundary(): boolean {
    const unfolder = this.#unfolder;
    if (unfolder.isLine('BEGIN:VEVENT')) this.#beginComponent('VEVENT');
    else if (unfolder.isLine('END:VEVENT')) this.#endComponent('VEVENT');
    else
      return (
        !unfolder.isProperty('EXDATE') &&
        this.#handleGenericBoundary(unfolder.getLinePrefix(LINE_PREFIX_BYTES))
      );
    return true;
  }

  #handleGenericBoundary(rawLine: string): boolean {
    const text = rawLine.toUpperCase();
    // Concatenated files and trailing page output can follow END:VCALENDAR without a line break.
    const calendarEndMatch = /^END *: *VCALENDAR/.exec(text);
    if (calendarEndMatch) {
      this.#endComponent('VCALENDAR');
      if (this.#state === 'outside')
        this.#handleLineOutsideCalendar(
          rawLine.slice(calendarEndMatch[0].length).replace(LEADING_PADDING, ''),
        );
      return true;
    }
    const [, keyword, name] = BOUNDARY.exec(text) ?? [];
    if (!name) return false;
    // If every line has trailing spaces, they must also be stripped from folds and text values, where they
    // would be significant.
    if (keyword === 'BEGIN' && name === 'VEVENT')
      this.#unfolder.paddingLength ||= rawLine.length - rawLine.trimEnd().length;
    if (keyword === 'END') this.#endComponent(name);
    else if (this.#state !== 'event' || NESTED_BEGIN.test(rawLine)) this.#beginComponent(name);
    else
      this.#warn(
        'bad_line',
        'This BEGIN line has no valid component name, and was skipped.',
        this.#unfolder.lineNumber,
      );
    return true;
  }

  #beginComponent(name: string): void {
    const openComponents = this.#openComponents;
    const lineNumber = this.#unfolder.lineNumber;
    this.#flushProperties();
    let state: SplitterState = 'ignored';
    if (name === 'VCALENDAR') {
      if (openComponents.length > 1)
        throw new FeedError(
          'truncated',
          `A calendar is truncated inside a component at line ${lineNumber}, where another VCALENDAR begins.`,
        );
      this.#closeUnterminatedComponents(0);
      this.#metadata.beginCalendar();
      state = 'calendar';
    }
    // These components never nest, so one that is still open is missing its END.
    if (name === 'VEVENT' || name === 'VTIMEZONE' || name === 'VTODO' || name === 'VJOURNAL') {
      this.#closeUnterminatedComponents(1);
      if (name === 'VEVENT') state = 'event';
      if (name === 'VTIMEZONE') {
        state = 'zone';
        this.#zoneParser = new VtimezoneParser(this.#decoder, this.#warn);
      }
    } else if ((name === 'STANDARD' || name === 'DAYLIGHT') && openComponents[1]?.state === 'zone') {
      this.#closeUnterminatedComponents(2);
      state = 'observance';
    }
    if (openComponents.length === MAX_DEPTH)
      throw new FeedError(
        'too_large',
        `Components are nested more than ${MAX_DEPTH} deep at line ${lineNumber}.`,
      );
    openComponents.push({ name, state, lineNumber });
    this.#state = state;
  }

  #endComponent(name: string): void {
    let depth = this.#openComponents.length - 1;
    while (depth >= 0 && this.#openComponents[depth]?.name !== name) depth--;
    if (depth >= 0) {
      this.#closeUnterminatedComponents(depth + 1);
      this.#closeComponent();
      return;
    }
    const [firstLineNumber] = this.#lineNumbers;
    const isEvent = name === 'VEVENT' && this.#state === 'calendar' && firstLineNumber !== undefined;
    const outcome = isEvent
      ? `The lines from ${firstLineNumber} on were read as its event.`
      : 'It was skipped.';
    this.#warn('bad_nesting', `END:${name} has no BEGIN. ${outcome}`, this.#unfolder.lineNumber);
    if (!isEvent) return;
    const component = this.#takeComponent(firstLineNumber);
    this.#metadata.addProperties(component);
    this.#emitEvent(component);
  }

  /** Parses the VCALENDAR or VTIMEZONE properties that were buffered since its last subcomponent. */
  #flushProperties(): void {
    if (!this.#lineNumbers.length) return;
    if (this.#state === 'calendar') this.#metadata.addProperties(this.#takeComponent(0));
    else if (this.#state === 'zone') this.#zoneParser?.addProperties(this.#takeComponent(0));
  }

  #closeUnterminatedComponents(depth: number): void {
    while (this.#openComponents.length > depth) {
      const { name, lineNumber } = this.#openComponents.at(-1) as OpenComponent;
      this.#warn(
        'bad_nesting',
        `BEGIN:${name} has no END, and was ended at line ${this.#unfolder.lineNumber}.`,
        lineNumber,
      );
      this.#closeComponent();
    }
  }

  #closeComponent(): void {
    this.#flushProperties();
    const { state, lineNumber } = this.#openComponents.pop() as OpenComponent;
    this.#state = this.#openComponents.at(-1)?.state ?? 'outside';
    if (state === 'event') this.#emitEvent(this.#takeComponent(lineNumber));
    else if (state === 'observance') this.#zoneParser?.addObservance(this.#takeComponent(lineNumber));
    else if (state === 'zone' && this.#zoneParser)
      this.#metadata.addZone(this.#zoneParser.definition, lineNumber);
  }

  #emitEvent(event: Component): void {
    event.scope = this.#metadata.registerEvent();
    this.#onEvent(event);
  }

  #takeComponent(lineNumber: number): Component {
    const lineNumbers = this.#lineNumbers;
    this.#lineNumbers = [];
    const { hasControlBytes } = this.#unfolder;
    return {
      lineNumber,
      bytes: this.#unfolder.takeRetainedLines(),
      lineNumbers,
      mayHaveControlBytes: hasControlBytes,
      scope: undefined,
    };
  }
}
