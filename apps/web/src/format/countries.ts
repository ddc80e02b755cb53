import type { PostalAddress } from '@calbus/protocol';

const regionNames = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });

/** CLDR regions that are not ISO 3166-1 countries. */
const NON_COUNTRY_CODES = 'AC CP CQ DG EA EU EZ IC QO TA UN XA XB ZZ'.split(' ');

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];

export const getCountryName = (code: string): string => regionNames.of(code) ?? code;

/** `Intl` cannot enumerate regions. A withdrawn code, such as YU, is canonicalized to its successor. */
export const listCountryCodes = (): string[] =>
  LETTERS.flatMap((first) => LETTERS.map((second) => first + second)).filter(
    (code) =>
      regionNames.of(code) &&
      !NON_COUNTRY_CODES.includes(code) &&
      new Intl.Locale(`und-${code}`).region === code,
  );

export function formatAddressLines(address: PostalAddress = {}): string[] {
  const { street, line2, postalCode, city, region, country } = address;
  const cityLine = [postalCode, city].filter(Boolean).join(' ');
  return [street, line2, cityLine, region, country && getCountryName(country)].flatMap((line) => line || []);
}
