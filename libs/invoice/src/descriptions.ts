import type { TimesheetCharge, TimesheetEntry } from '@calbus/protocol';
import { getTranslations } from './translations.ts';

function formatDate(date: string, locale: string, options: Intl.DateTimeFormatOptions): string {
  return new Date(date).toLocaleDateString(locale, { ...options, timeZone: 'UTC' });
}

/** A project from a title tag can contain characters that XML cannot represent. */
function appendProject(description: string, project: string | null, locale: string): string {
  const printableProject = project?.replace(/[\p{Cc}\p{Cs}]+/gu, ' ').trim();
  return printableProject ? description + getTranslations(locale).separator + printableProject : description;
}

/** `entries` have one project, and either all or none of them are corrections. */
export function describeTime(entries: TimesheetEntry[], isIncluded: boolean, locale: string): string {
  const translations = getTranslations(locale);
  const project = entries[0]?.project ?? null;
  const correctedDates = [...new Set(entries.flatMap(({ correction }) => correction?.date ?? []))].sort();
  if (correctedDates.length > 0) {
    const dateRange = correctedDates
      .toSpliced(1, correctedDates.length - 2)
      .map((date) => formatDate(date, locale, { dateStyle: 'medium' }))
      .join(' – ');
    const suffix = isIncluded ? ` (${translations.includedTime})` : '';
    return appendProject(`${translations.correction} ${dateRange}${suffix}`, project, locale);
  }
  if (isIncluded) return appendProject(translations.includedTime, project, locale);
  const isOverage = entries.every(({ includedMinutes }) => includedMinutes !== undefined);
  return appendProject(isOverage ? translations.overage : translations.time, project, locale);
}

/** Only the reversal of a locked retainer fee has a negative quantity. */
export const isReversal = ({ quantity }: TimesheetCharge): boolean => quantity.startsWith('-');

export function describeCharge(charge: TimesheetCharge, locale: string): string {
  const { type, title, project, month, percent } = charge;
  const translations = getTranslations(locale);
  const prefix = isReversal(charge) ? translations.correction + translations.separator : '';
  const words = [prefix + (title ?? translations[type])];
  if (month) words.push(formatDate(`${month}-01`, locale, { month: 'long', year: 'numeric' }));
  if (percent) {
    const format = new Intl.NumberFormat(locale, {
      style: 'unit',
      unit: 'percent',
      maximumFractionDigits: 3,
    });
    words.push(format.format(percent as Intl.StringNumericLiteral));
  }
  return appendProject(words.join(' '), project, locale);
}
