import { countWhere, getShare, indexBy } from '../collections.ts';
import type { Entry } from '../evidence/load-evidence.ts';
import { getMentionContext, type Mention } from '../evidence/title-index.ts';
import { type Attribution, type Identifier, isMostlyPersonal } from './attribution.ts';
import { isLowerCase } from './names.ts';
import { WorkVocabulary } from './vocabulary.ts';

/** If more of the user's titles are unfamiliar, they are merely diverse. */
const MAX_OUTLIER_SHARE = 0.25;
const MAX_OUTLIER_COUNT = 5;
/** Up to this share of a name's titles may be in other clients' meetings, as references to the client. */
const MAX_REFERENCE_SHARE = 0.1;

/** Retracts the claims on titles that may use a client's name as an ordinary word. */
function retractHomonymClaims(attribution: Attribution, vocabulary: WorkVocabulary): void {
  const identifiers = attribution.clients
    .flatMap((client) => client.identifiers)
    .filter(({ source }) => source === 'title_word');
  const identifiersByContext = indexBy(identifiers, ({ mentions = [] }) => mentions.map(getMentionContext));
  const listEntries = (mention: Mention): Entry[] => attribution.titleIndex.listEntries([mention]);
  const listOtherClaims = (entry: Entry, identifier: Identifier): Identifier[] =>
    attribution.listClaims(entry).filter((claim) => claim !== identifier);
  const isUnfamiliar = ({ title, phrase }: Mention): boolean => !vocabulary.isFamiliar(title, phrase.key);
  const areOutliersRare = vocabulary.getUnfamiliarShare() <= MAX_OUTLIER_SHARE;

  function isAnotherClients(entry: Entry, identifier: Identifier): boolean {
    if (attribution.getDecision(entry))
      return attribution.listClaimants(entry).some((client) => client !== identifier.client);
    const claims = listOtherClaims(entry, identifier).filter(({ source }) => source !== 'title_word');
    return claims.length > 0 && claims.every(({ client }) => client !== identifier.client);
  }

  // The same sentence about several clients is no proof if it is said in meetings with a different one.
  const referenceContexts = new Set(
    identifiers.flatMap((identifier) =>
      (identifier.mentions ?? [])
        .filter((mention) => listEntries(mention).some((entry) => isAnotherClients(entry, identifier)))
        .map(getMentionContext),
    ),
  );

  for (const identifier of identifiers) {
    const { client, mentions = [], match } = identifier;
    const isCorroborated = (entry: Entry): boolean =>
      attribution.getOwner(entry) === client &&
      (entry.decision !== undefined ||
        listOtherClaims(entry, identifier).some(({ source }) => source !== 'title_word'));
    const unproven = mentions.filter((mention) => {
      if (mention.phrase.isLabel || listEntries(mention).some(isCorroborated)) return false;
      const context = getMentionContext(mention);
      const isTemplate = identifiersByContext.get(context)?.some((other) => other.client !== client);
      return context !== '' && (!isTemplate || referenceContexts.has(context));
    });
    const unfamiliar = unproven.filter(isUnfamiliar);
    const references = unproven.filter((mention) => referenceContexts.has(getMentionContext(mention)));
    const isCapitalized = getShare(mentions, ({ phrase }) => isLowerCase(phrase.text)) < 0.5;
    const isLowerCased = ({ title, phrase }: Mention): boolean =>
      isCapitalized && isLowerCase(phrase.text) && !isLowerCase(title.text);
    identifier.isAmbiguous ||=
      references.length > Math.max(1, MAX_REFERENCE_SHARE * mentions.length) ||
      countWhere(unproven, isLowerCased) > 0 ||
      unfamiliar.some((mention) => isMostlyPersonal(listEntries(mention)));

    const familiarities = vocabulary.measureFamiliarity(
      unproven.map(({ title }) => title),
      match?.titleWords ?? '',
    );
    const doubtful = identifier.isAmbiguous
      ? unproven.filter((mention, index) => familiarities[index] !== 1 || isLowerCased(mention))
      : areOutliersRare && unfamiliar.length <= MAX_OUTLIER_COUNT
        ? unfamiliar
        : [];
    // A claim that conflicts with another client's stays, so that the entry goes to neither.
    for (const entry of [...doubtful, ...references].flatMap(listEntries))
      if (attribution.getOwner(entry) === client) identifier.entries.delete(entry);
  }
}

/** Retracts the only claim on a title that is marked as personal, or is unfamiliar and always in off hours. */
function retractPersonalClaims(attribution: Attribution, vocabulary: WorkVocabulary): void {
  const offHoursClients = new Set(
    attribution.clients.filter(({ identifiers }) =>
      isMostlyPersonal(identifiers.flatMap(({ entries }) => [...entries])),
    ),
  );
  for (const [title, entries] of attribution.titleIndex.entriesByTitle) {
    const isMarkedPersonal = getShare(entries, ({ decision }) => decision?.source === 'personal') >= 0.5;
    if (!isMarkedPersonal && !entries.every(({ isOffHours }) => isOffHours)) continue;
    for (const entry of entries) {
      const [claim, otherClaim] = attribution.listClaims(entry);
      if (!claim || otherClaim || offHoursClients.has(claim.client)) continue;
      const termKey = claim.match?.titleWords?.toLowerCase();
      const isLabelled = title.phrases.some(({ key, isLabel }) => isLabel && key === termKey);
      if (isMarkedPersonal || !(isLabelled || vocabulary.isFamiliar(title, claim.client.name)))
        claim.entries.delete(entry);
    }
  }
}

export function retractDoubtfulClaims(attribution: Attribution): void {
  const vocabulary = new WorkVocabulary(attribution);
  retractHomonymClaims(attribution, vocabulary);
  retractPersonalClaims(attribution, vocabulary);
}
