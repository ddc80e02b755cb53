import { NameNormalizer, type TimesheetRequest } from '@calbus/timesheet';
import type { DomainAnalysis } from '../domains/analyze-domains.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import { Attribution } from './attribution.ts';
import { addContactIdentifiers, listContacts, retractContactClaims } from './contact-identifiers.ts';
import { ContainerAnalyzer, listCalendars, listCategories } from './container-identifiers.ts';
import { addDomainIdentifiers, addVendorIdentifiers, mergeUnnamedClients } from './domain-identifiers.ts';
import { retractDoubtfulClaims } from './doubtful-claims.ts';
import { addNameIdentifiers } from './name-identifiers.ts';
import { toNameKey } from './names.ts';
import { addRepeatedTitleIdentifiers } from './repeated-titles.ts';
import { TermAnalyzer } from './term-identifiers.ts';

/** Returns the known clients and those of attendee domains. */
export function attributeDomains(
  { settings }: TimesheetRequest,
  entries: Entry[],
  { titleIndex, organizations }: DomainAnalysis,
  disputedEntries: Set<Entry>,
): Attribution {
  const attribution = new Attribution(entries, titleIndex, disputedEntries);
  const nameNormalizer = new NameNormalizer(settings);
  for (const { name } of settings.clients) attribution.addKnownClient(name);
  for (const { name, aliases = [] } of settings.clients)
    for (const alias of aliases) attribution.addSpelling(attribution.addKnownClient(name), alias);
  for (const client of [...settings.rules, ...entries.flatMap(({ decision }) => decision ?? [])].map(
    ({ client = null }) => nameNormalizer.normalizeClient(client),
  ))
    if (client !== null) attribution.addKnownClient(client);
  addDomainIdentifiers(attribution, organizations, settings.rules);
  return attribution;
}

/** Adds the evidence in descending order of reliability, since each step is tested against the earlier claims. */
export function attributeEntries(
  request: TimesheetRequest,
  entries: Entry[],
  analysis: DomainAnalysis,
  disputedEntries: Set<Entry>,
): Attribution {
  const { settings, calendars = [] } = request;
  const ownNameKeys = new Set(
    [...analysis.ownLabels, settings.author ?? '', settings.seller?.name ?? ''].map(toNameKey),
  );
  const isOwnName = (name: string): boolean => ownNameKeys.has(toNameKey(name));
  const attribution = attributeDomains(request, entries, analysis, disputedEntries);
  const termAnalyzer = new TermAnalyzer(attribution, isOwnName);
  const calendarAnalyzer = new ContainerAnalyzer(attribution, listCalendars(entries, calendars), isOwnName);
  const categoryAnalyzer = new ContainerAnalyzer(attribution, listCategories(entries), isOwnName);
  addNameIdentifiers(attribution);
  calendarAnalyzer.addNamedContainers();
  calendarAnalyzer.addNewClients();
  termAnalyzer.addIdentifiers('tickets', 'preliminary');
  termAnalyzer.addIdentifiers('words', 'preliminary');
  for (const analyzer of [calendarAnalyzer, categoryAnalyzer]) {
    analyzer.addNamedContainers();
    analyzer.addExclusiveContainers();
    analyzer.addNewClients();
  }
  // The steps above may have added spellings.
  addNameIdentifiers(attribution);
  mergeUnnamedClients(attribution);
  termAnalyzer.addIdentifiers('tickets', 'final');
  termAnalyzer.addIdentifiers('words', 'final');
  addRepeatedTitleIdentifiers(attribution);
  addVendorIdentifiers(attribution, analysis.vendors);
  const contacts = listContacts(attribution, analysis);
  addContactIdentifiers(attribution, contacts);
  retractDoubtfulClaims(attribution);
  retractContactClaims(attribution, contacts);
  return attribution;
}
