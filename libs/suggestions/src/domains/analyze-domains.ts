import type { TimesheetRequest } from '@calbus/timesheet';
import type { Entry } from '../evidence/load-evidence.ts';
import { TitleIndex } from '../evidence/title-index.ts';
import { loadDomainReader, loadProviderPredicate } from './domain-reader.ts';
import { findOrganizations, type Organizations } from './organizations.ts';
import { findOwnDomainLabels } from './own-domains.ts';

export interface DomainAnalysis extends Organizations {
  titleIndex: TitleIndex;
  ownLabels: Set<string>;
  isProviderAddress(address: string): boolean;
}

export async function analyzeDomains(request: TimesheetRequest, entries: Entry[]): Promise<DomainAnalysis> {
  const readDomain = await loadDomainReader();
  const titleIndex = new TitleIndex(entries);
  const ownLabels = findOwnDomainLabels(request, entries, titleIndex, readDomain);
  const organizations = findOrganizations(entries, ownLabels, titleIndex, readDomain);
  return { titleIndex, ownLabels, ...organizations, isProviderAddress: await loadProviderPredicate() };
}
