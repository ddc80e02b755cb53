import { INVOICE_LANGUAGES, type InvoiceLanguage, type VatCategory } from '@calbus/protocol';

export interface Translations {
  /** Between a description and its project. */
  separator: string;
  time: string;
  overage: string;
  includedTime: string;
  correction: string;
  retainer: string;
  fixed_fee: string;
  expense: string;
  discount: string;
  vatNotes: Partial<Record<VatCategory, string>>;
}

const TRANSLATIONS: Record<InvoiceLanguage, Translations> = {
  en: {
    separator: ': ',
    time: 'Professional services',
    overage: 'Time beyond the retainer',
    includedTime: 'Time included in the retainer',
    correction: 'Correction',
    retainer: 'Retainer',
    fixed_fee: 'Fixed fee',
    expense: 'Expense',
    discount: 'Discount',
    vatNotes: {
      AE: 'Reverse charge: the recipient is liable for VAT.',
      E: 'Exempt from VAT.',
      O: 'Not subject to VAT.',
    },
  },
  de: {
    separator: ': ',
    time: 'Dienstleistungen',
    overage: 'Mehraufwand über die Monatspauschale hinaus',
    includedTime: 'In der Monatspauschale enthaltene Zeit',
    correction: 'Korrektur',
    retainer: 'Monatspauschale',
    fixed_fee: 'Festpreis',
    expense: 'Auslagen',
    discount: 'Rabatt',
    vatNotes: {
      AE: 'Steuerschuldnerschaft des Leistungsempfängers (Reverse Charge).',
      E: 'Von der Umsatzsteuer befreit.',
      O: 'Nicht steuerbare Leistung.',
    },
  },
  fr: {
    separator: ' : ',
    time: 'Prestations de services',
    overage: 'Temps hors forfait',
    includedTime: 'Temps inclus dans le forfait',
    correction: 'Régularisation',
    retainer: 'Forfait mensuel',
    fixed_fee: 'Prix forfaitaire',
    expense: 'Frais',
    discount: 'Remise',
    vatNotes: {
      AE: 'Autoliquidation : la TVA est due par le preneur.',
      E: 'Exonération de TVA.',
      O: 'Opération hors du champ d’application de la TVA.',
    },
  },
  es: {
    separator: ': ',
    time: 'Servicios profesionales',
    overage: 'Tiempo no incluido en la cuota mensual',
    includedTime: 'Tiempo incluido en la cuota mensual',
    correction: 'Regularización',
    retainer: 'Cuota mensual',
    fixed_fee: 'Precio fijo',
    expense: 'Gastos',
    discount: 'Descuento',
    vatNotes: {
      AE: 'Inversión del sujeto pasivo.',
      E: 'Operación exenta de IVA.',
      O: 'Operación no sujeta a IVA.',
    },
  },
};

const findLanguage = ({ language }: Intl.Locale): InvoiceLanguage | undefined =>
  INVOICE_LANGUAGES.find((candidate) => candidate === language);

export const getTranslations = (locale: string): Translations =>
  TRANSLATIONS[findLanguage(new Intl.Locale(locale)) ?? 'en'];

/** Returns the locale of the most common language of `country`, or `en` if that has no translations. */
export function getDefaultLocale(country: string | undefined): string {
  const language = country && findLanguage(new Intl.Locale('und', { region: country }).maximize());
  return language ? `${language}-${country}` : 'en';
}
