import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { listSuggestions } from '@calbus/suggestions';
import { buildTimesheet } from '@calbus/timesheet';
import { getMedian, mapConcurrently, measureMedianMs, type ResultRow } from '../measure.ts';
import { generateQuarter, HABITS, type QuarterOptions } from './suggestions/generate-quarter.ts';
import { type Language, LOCALES } from './suggestions/locales.ts';
import { type Quarter, readQuarter } from './suggestions/quarter.ts';
import { createInputs, simulateFirstMonth, simulateUser } from './suggestions/simulated-user.ts';

/** The only seeds that thresholds may be tuned on. */
const DEVELOPMENT_SEEDS = [0, 1, 2, 3, 101, 102, 103, 201, 202, 203];
const TEST_SEEDS = [301, 302, 303];

function listQuarterOptions(seeds: number[]): QuarterOptions[] {
  const languages = Object.keys(LOCALES) as Language[];
  const habits = Object.keys(HABITS) as QuarterOptions['habit'][];
  return habits.flatMap((habit) =>
    languages.flatMap((language) => seeds.map((seed) => ({ habit, language, seed }))),
  );
}

async function simulateQuarter(quarter: Quarter) {
  return { ...(await simulateUser(quarter)), firstMonth: await simulateFirstMonth(quarter) };
}

type SimulationResult = Awaited<ReturnType<typeof simulateQuarter>>;

function summarizeResults(name: string, results: SimulationResult[]): ResultRow {
  const sumResults = (getValue: (result: SimulationResult) => number): number =>
    results.reduce((sum, result) => sum + getValue(result), 0);
  const decisionCounts = results.map(({ decisionCount }) => decisionCount);
  return {
    name,
    quarters: results.length,
    entries: sumResults(({ entryCount }) => entryCount),
    'median decisions': getMedian(decisionCounts),
    'max decisions': Math.max(...decisionCounts),
    'wrong entries': sumResults(({ wrongEntries }) => wrongEntries.length),
    'quarters with any': sumResults(({ wrongEntries }) => Number(wrongEntries.length > 0)),
    'assigned %': Math.round(
      (100 * sumResults(({ correctCount }) => correctCount)) /
        sumResults(({ clientEntryCount }) => clientEntryCount),
    ),
    'median per title': getMedian(results.map(({ perTitleDecisionCount }) => perTitleDecisionCount)),
    'first month: review items': sumResults(({ firstMonth }) => firstMonth.reviewItemCount),
    'first month: wrong without item': sumResults(({ firstMonth }) => firstMonth.wrongEntries.length),
    'first month: quarters with any': sumResults(({ firstMonth }) =>
      Number(firstMonth.wrongEntries.length > 0),
    ),
  };
}

/** `QUARTERS` is "development", or a directory with one subdirectory per quarter for `readQuarter`. */
export async function runSuggestionsSuite(): Promise<ResultRow[]> {
  const source = process.env.QUARTERS;
  if (source && source !== 'development')
    return mapConcurrently(1, readdirSync(source), async (name) =>
      summarizeResults(name, [await simulateQuarter(readQuarter(join(source, name)))]),
    );
  const results = await mapConcurrently(
    1,
    listQuarterOptions(source ? DEVELOPMENT_SEEDS : TEST_SEEDS),
    async (options) => ({
      ...options,
      ...(await simulateQuarter(generateQuarter(options))),
    }),
  );
  const groups = [
    ...Map.groupBy(results, ({ habit }) => habit),
    ...Map.groupBy(results, ({ language }) => language),
  ];
  return [...groups.map(([name, group]) => summarizeResults(name, group)), summarizeResults('all', results)];
}

/** Times the library on expanded occurrences, beside one calculation of the same timesheet. */
export function runSuggestionsSpeedSuite(): Promise<ResultRow[]> {
  const sizes = [{ weekCount: 13 }, { weekCount: 117 }, { weekCount: 416, density: 3 }];
  return mapConcurrently(1, sizes, async (size) => {
    const { request, readOccurrences } = createInputs(
      generateQuarter({ habit: 'tickets', language: 'English', seed: 1, ...size }),
    );
    return {
      entries: (await buildTimesheet(request, readOccurrences)).entries.length,
      'timesheet ms': await measureMedianMs(3, () => buildTimesheet(request, readOccurrences)),
      'suggestions ms': await measureMedianMs(3, () => listSuggestions(request, readOccurrences)),
    };
  });
}
