import type { Buyer, InvoiceContent, InvoiceProblem } from '@calbus/protocol';
import { countrySpecs, isValidIBAN } from 'ibantools';

/** EN 16931's code lists lack Kosovo's XK, and that of its CII rules lacks South Sudan. */
const COUNTRY_CODES = new Set(Object.keys(countrySpecs)).difference(new Set(['XK', 'SS']));
/** Greece and Northern Ireland have their own prefixes. */
const VAT_ID_PREFIXES = COUNTRY_CODES.union(new Set(['EL', 'XI']));
/** EN 16931's rule BR-CO-17 rounds the rate to an integer, and allows no VAT if that is 0. */
const MIN_STANDARD_VAT_RATE = 0.5;

const REQUIRED = 'is required';

function* findPartyProblems(party: string, { address, vatId }: Partial<Buyer>): Generator<InvoiceProblem> {
  for (const key of ['street', 'city', 'country'] as const)
    if (!address?.[key]) yield { field: `${party}.address.${key}`, message: REQUIRED };
  if (address?.country && !COUNTRY_CODES.has(address.country)) {
    const message = `must be an ISO 3166-1 country code that EN 16931 lists, which ${address.country} is not`;
    yield { field: `${party}.address.country`, message };
  }
  if (vatId && !VAT_ID_PREFIXES.has(vatId.slice(0, 2)))
    yield { field: `${party}.vatId`, message: 'must start with a country code, as in DE123456789' };
}

function* findVatProblems({
  seller,
  buyer,
  vatCategory,
  vatRate,
}: InvoiceContent): Generator<InvoiceProblem> {
  if (vatCategory === 'AE') {
    const message = 'is required for a reverse charge';
    if (!seller.vatId) yield { field: 'seller.vatId', message };
    if (!buyer.vatId) yield { field: 'client.vatId', message };
  } else if (!seller.vatId && !seller.taxNumber) {
    yield { field: 'seller.vatId', message: 'is required, unless `seller.taxNumber` is set' };
  }
  if (!vatCategory)
    yield { field: 'client.vatCategory', message: 'is required, unless `client.vatRate` is above 0' };
  if (vatCategory === 'S' && Number(vatRate) < MIN_STANDARD_VAT_RATE) {
    const message = `is required for the standard rate, and must be at least ${MIN_STANDARD_VAT_RATE}`;
    yield { field: 'client.vatRate', message };
  }
}

/** Yields the settings that are missing or invalid for `content`. */
export function* findFieldProblems(content: InvoiceContent): Generator<InvoiceProblem> {
  const { seller, buyer } = content;
  if (!seller.name) yield { field: 'seller.name', message: REQUIRED };
  yield* findPartyProblems('seller', seller);
  if (seller.iban && !isValidIBAN(seller.iban))
    yield { field: 'seller.iban', message: 'has a wrong length or wrong check digits' };
  yield* findPartyProblems('client', buyer);
  yield* findVatProblems(content);
}
