/** What a title prefix says about a meeting. */
export type TitleStatus = 'cancelled' | 'declined';

/** Exchange keeps a cancelled or declined meeting in a calendar, and prefixes its title in the mailbox's language. */
const PREFIXES_BY_LANGUAGE: Record<string, Record<TitleStatus, string[]>> = {
  cs: { cancelled: ['Zrušeno'], declined: ['Odmítnuto'] },
  da: { cancelled: ['Annulleret'], declined: ['Afslået'] },
  de: { cancelled: ['Abgesagt'], declined: ['Abgelehnt'] },
  en: { cancelled: ['Canceled', 'Cancelled'], declined: ['Declined'] },
  es: { cancelled: ['Cancelada', 'Cancelado'], declined: ['Rechazada', 'Rechazado'] },
  fi: { cancelled: ['Peruutettu'], declined: ['Hylätty'] },
  fr: { cancelled: ['Annulé', 'Annulée'], declined: ['Refusé', 'Refusée'] },
  it: { cancelled: ['Annullata', 'Annullato'], declined: ['Rifiutata', 'Rifiutato'] },
  ja: { cancelled: ['キャンセル済み', '取り消し'], declined: ['辞退'] },
  ko: { cancelled: ['취소됨'], declined: ['거절됨'] },
  nb: { cancelled: ['Avlyst'], declined: ['Avslått'] },
  nl: { cancelled: ['Geannuleerd'], declined: ['Geweigerd'] },
  pl: { cancelled: ['Anulowano', 'Anulowane'], declined: ['Odrzucono', 'Odrzucone'] },
  pt: { cancelled: ['Cancelada', 'Cancelado'], declined: ['Recusada', 'Recusado'] },
  ru: { cancelled: ['Отменено'], declined: ['Отклонено'] },
  sv: { cancelled: ['Inställt', 'Avbokat'], declined: ['Avböjt'] },
  tr: { cancelled: ['İptal Edildi', 'İptal edildi'], declined: ['Reddedildi'] },
  uk: { cancelled: ['Скасовано'], declined: ['Відхилено'] },
  zh: { cancelled: ['已取消'], declined: ['已拒绝', '已拒絕'] },
};

const STATUSES_BY_PREFIX = new Map(
  Object.values(PREFIXES_BY_LANGUAGE).flatMap(({ cancelled, declined }) => [
    ...cancelled.map((prefix): [string, TitleStatus] => [prefix, 'cancelled']),
    ...declined.map((prefix): [string, TitleStatus] => [prefix, 'declined']),
  ]),
);

/** French has a space before the colon. A full-width colon needs none after it. */
const PREFIX_PATTERN = /^([^:：]{2,12}?)\s?(?::(?:\s|$)|：\s?)/;

/** Splits `summary` into the status that its prefix states, if any, and the title without that prefix. */
export function parseTitlePrefix(summary: string): { status: TitleStatus | undefined; title: string } {
  const [prefixText = '', prefix = ''] = PREFIX_PATTERN.exec(summary) ?? [];
  const status = STATUSES_BY_PREFIX.get(prefix);
  return { status, title: status ? summary.slice(prefixText.length) : summary };
}
