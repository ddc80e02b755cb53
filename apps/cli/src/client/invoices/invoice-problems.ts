import type { InvoiceProblem } from '@calbus/protocol';
import { quoteArgument } from '../format.ts';
import { CLIENT_FIELDS, SELLER_FIELDS, type SettingsField } from '../settings/fields.ts';

const OPTIONS_BY_FIELD = new Map<string, Pick<SettingsField, 'option' | 'valueName'>>([
  ...SELLER_FIELDS.map((field) => [field.path, field] as const),
  ...CLIENT_FIELDS.map((field) => [`client.${field.path}`, field] as const),
  ['client.rates', { option: 'hourly', valueName: '<amount>' }],
]);

/** Returns a line per problem, followed by the commands that set the fields. */
export function formatProblemLines(problems: InvoiceProblem[], clientName: string): string[] {
  const [sellerOptions, clientOptions] = [new Set<string>(), new Set<string>()];
  for (const { field } of problems) {
    const { option, valueName } = OPTIONS_BY_FIELD.get(field) ?? {};
    if (!option) continue;
    const optionText = valueName ? `--${option} ${valueName.slice(1, -1).toUpperCase()}` : `--no-${option}`;
    (field.startsWith('client.') ? clientOptions : sellerOptions).add(optionText);
  }
  const commandLines = Object.entries({
    'seller set': sellerOptions,
    [`clients set ${quoteArgument(clientName)}`]: clientOptions,
  })
    .filter(([, options]) => options.size > 0)
    .map(([command, options]) => `  calbus ${command} ${[...options].join(' ')}`);
  return [
    'Missing or invalid fields:',
    ...problems.map(({ field, message }) => `  ${field} ${message}`),
    ...(commandLines.length > 0 ? ['Set them with:', ...commandLines] : []),
  ];
}
