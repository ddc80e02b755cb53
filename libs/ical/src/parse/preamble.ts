import { FeedError } from '../feed-error.ts';

/** Format detection uses at most this many bytes, so that its result does not depend on chunk sizes. */
const SIGNATURE_LENGTH = 'BEGIN:VCALENDAR'.length;

type FormatSignature = [pattern: RegExp, reason: string];

const WEB_PAGE_REASON = 'it looks like a web page, perhaps one that asks you to sign in';

/** Formats that are rejected at once. A calendar embedded in one of them would be escaped, partial or an example. */
const CONTAINER_SIGNATURES: FormatSignature[] = [
  [/^<\?xml/i, 'it looks like XML or a web page'],
  [/^<(!doctype|html)/i, WEB_PAGE_REASON],
  [/^(B\0E\0|\0B\0E)/, 'it looks like UTF-16 text. Set charset to utf-16le or utf-16be'],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the signature consists of control characters
  [/^PK[\x03\x05]/, 'it looks like a zip archive. Use the .ics file inside it'],
  [/^.\x8b/, 'it looks like a gzip archive. Unpack it first'],
  [/^%PDF/, 'it looks like a PDF'],
];

/** These explain a body without a calendar. A host's error output above a calendar can start the same way. */
const TEXT_SIGNATURES: FormatSignature[] = [
  [/^$/, 'it is empty'],
  [/^</, WEB_PAGE_REASON],
  [/^[[{]/, 'it looks like JSON'],
  [
    /^BEGIN:VCALENDAR/i,
    'its first line continues after BEGIN:VCALENDAR. Its lines may be indented, or their line breaks may be missing',
  ],
  [/^BEGIN:VCARD/i, 'it looks like a contact card'],
];

/** The lines above a feed's first BEGIN:VCALENDAR, decoded as Latin-1. */
export class Preamble {
  /** The start of the first line, or empty if there is none. */
  #signature = '';

  get isEmpty(): boolean {
    return !this.#signature;
  }

  /** Throws `not_a_calendar` if `text` is the first line and identifies a container format. */
  addLine(text: string): void {
    if (this.#signature) return;
    this.#signature = text.slice(0, SIGNATURE_LENGTH);
    if (this.#findReason(CONTAINER_SIGNATURES)) throw this.createError();
  }

  /** Returns the error for a body in which no VCALENDAR follows these lines. */
  createError(): FeedError {
    const reason =
      this.#findReason(CONTAINER_SIGNATURES) ??
      this.#findReason(TEXT_SIGNATURES) ??
      'it does not start with BEGIN:VCALENDAR';
    return new FeedError('not_a_calendar', `This is not a calendar: ${reason}.`);
  }

  #findReason(signatures: FormatSignature[]): string | undefined {
    return signatures.find(([pattern]) => pattern.test(this.#signature))?.[1];
  }
}
