import { foldCase, type TimesheetSettings } from '@calbus/protocol';

/** Matches a leading `[client]` or `[client][project]`. */
const TAG_PREFIX_PATTERN = /^\s*\[([^[\]]+)\](?:\s*\[([^[\]]*)\])?/;

/** Markers that mail gateways, conferencing tools and people put in front of a title. */
const MARKER_PATTERN = new RegExp(
  `^[\\s*!]*(${[
    '(ext|extern|external|externe|externo|externa|esterno|ekstern|eksternt|ulkoinen|外部)([ -](e-?mail|mail|sender|message|use))?',
    'internal|intern|interne|caution|warning|attention|spam|suspected spam|suspicious|unverified sender|secure|encrypt(ed)?',
    'confidential|private|personal|urgent|important|action required|reminder|fyi|fwd?|re|invitation',
    'tentative|optional|hold|placeholder|draft|wip|tbd|tbc|confirmed|cancell?ed|declined|rescheduled|updated?',
    'in[ -]person|on-?site|remote|virtual|online|hybrid|ooo|wfh',
  ].join('|')})[\\s*!:]*$`,
);

/** A ticket, issue or part number, such as `PROJ-123`, `#45` or `1/3`. */
const NUMBER_TAG_PATTERN = /^([a-z][a-z0-9]*-\d+|[#\d\s/:.-]+)$/;

export interface ClientTag {
  client: string;
  project: string | null;
  /** The title without its tags. */
  title: string;
  isListed: boolean;
}

/** The parser returns undefined if a title has no tag that names a client. It looks past leading markers. */
export function createTagParser({
  clients,
  ignoredTags,
}: TimesheetSettings): (title: string) => ClientTag | undefined {
  const listedNames = new Set(clients.flatMap(({ name, aliases = [] }) => [name, ...aliases]).map(foldCase));
  const ignoredNames = new Set(ignoredTags.map(foldCase));

  return (fullTitle) => {
    for (let title = fullTitle; ; title = title.slice(title.indexOf(']') + 1)) {
      const [tagPrefix = '', clientTag = '', projectTag = ''] = TAG_PREFIX_PATTERN.exec(title) ?? [];
      const client = clientTag.trim();
      if (client === '') return undefined;
      const foldedName = foldCase(client);
      const isListed = listedNames.has(foldedName);
      if (
        !isListed &&
        (ignoredNames.has(foldedName) ||
          MARKER_PATTERN.test(foldedName) ||
          NUMBER_TAG_PATTERN.test(foldedName))
      )
        continue;
      return {
        client,
        project: projectTag.trim() || null,
        title: title.slice(tagPrefix.length).trim(),
        isListed,
      };
    }
  };
}
