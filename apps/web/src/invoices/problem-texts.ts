import type { InvoiceProblem } from '@calbus/protocol';

/** The labels of the settings forms, by the last key of a problem's `field`. */
const FIELD_LABELS: Record<string, string> = {
  appendix: 'the timesheet appendix',
  iban: 'IBAN',
  lines: 'the invoice',
  name: 'legal name',
  rates: 'the client',
  vatCategory: 'VAT treatment',
  vatId: 'VAT ID',
  vatRate: 'VAT rate',
};

const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function getFieldLabel(field: string): string {
  const key = field.split('.').at(-1) as string;
  return FIELD_LABELS[key] ?? key.replace(/[A-Z]/g, ' $&').toLowerCase();
}

/** Returns a sentence without a full stop, in which fields are named by label and not by path. */
function formatProblem({ field, message }: InvoiceProblem): string {
  return capitalize(
    `${getFieldLabel(field)} ${message.replace(/`([\w.]+)`/g, (_, path: string) => getFieldLabel(path))}`,
  );
}

/** Lists the missing fields in one sentence, followed by the other problems. */
export function summarizeProblems(problems: InvoiceProblem[]): string {
  const isMissing = ({ message }: InvoiceProblem) => /^is required($|, unless)/.test(message);
  const missingLabels = problems.filter(isMissing).map(({ field }) => getFieldLabel(field));
  return [
    ...(missingLabels.length > 0 ? [`Missing: ${missingLabels.join(', ')}`] : []),
    ...problems.filter((problem) => !isMissing(problem)).map(formatProblem),
  ]
    .map((sentence) => `${sentence}.`)
    .join(' ');
}

/** Returns the messages of one party's `problems` by the paths of its form. */
export const toFormErrors = (problems: InvoiceProblem[]): Record<string, string> =>
  Object.fromEntries(
    problems.map((problem) => [
      problem.field.replace(/^\w+\./, '').replace(/^rates$/, 'rates.0.amount'),
      formatProblem(problem),
    ]),
  );
