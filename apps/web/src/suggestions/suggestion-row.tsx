import type { Suggestion, TimesheetRule } from '@calbus/protocol';
import { Autocomplete, Box, Button, Flex, Group, Text } from '@mantine/core';
import { type FormEvent, useState } from 'react';
import { findClient } from '../billing/clients.ts';
import { useRuleConditionFormatter } from '../billing/rules.ts';
import { useSettings } from '../billing/settings.ts';
import { validateText } from '../billing/validators.ts';
import { formatHours, formatPlural } from '../format/numbers.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { useListedClientName } from '../timesheet/locked-day.tsx';

interface Props {
  suggestion: Suggestion;
  /** The content of the client field. */
  name: string;
  isPending: boolean;
  onNameChange(name: string): void;
  onAccept(client: string, button: HTMLElement): void;
}

function AcceptForm({ suggestion, name, isPending, onNameChange, onAccept }: Props) {
  const clients = useSettings().data?.clients ?? [];
  const client = useListedClientName(name);
  const [error, setError] = useState<string | null>(null);

  function handleSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const nameError = client ? validateText('Client', client) : 'Name a client';
    setError(nameError);
    if (!nameError) onAccept(client, event.currentTarget.querySelector('[type=submit]') as HTMLElement);
  }

  return (
    <form onSubmit={handleSubmit}>
      <Group gap="xs" align="flex-start" wrap="nowrap">
        <Autocomplete
          flex={1}
          aria-label={`Client for the suggestion ${suggestion.client}`}
          description={
            findClient(clients, client) ? 'One of your clients' : 'A new client. You can edit the name.'
          }
          inputWrapperOrder={['input', 'error', 'description']}
          limit={20}
          openOnFocus={false}
          autoComplete="off"
          data={clients.map((listedClient) => listedClient.name)}
          value={name}
          error={error}
          onChange={(value) => {
            setError(null);
            onNameChange(value);
          }}
        />
        <Button
          type="submit"
          aria-label={`Accept ${client}`}
          data-action="accept"
          loading={isPending}
          // The second click of a double click may land on the next suggestion, once this one is removed.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          Accept
        </Button>
      </Group>
    </form>
  );
}

export function SuggestionRow(props: Props) {
  const { client, minutes, entryCount, sampleTitles, rules } = props.suggestion;
  const canWrite = useCanWrite();
  const formatCondition = useRuleConditionFormatter();
  const formatRules = (listedRules: TimesheetRule[]): string =>
    listedRules
      .map((rule, index) => {
        const condition = formatCondition(rule).replace(/^When /, index > 0 ? 'or ' : 'When ');
        return rule.project ? `${condition} (project ${rule.project})` : condition;
      })
      .join(', ');
  const exceptions = rules.filter((rule) => rule.client === undefined);
  const assigningRules = rules.filter((rule) => rule.client !== undefined);
  return (
    <Flex component="li" className="suggestion" p="md" gap="xs" columnGap="xl" wrap="wrap">
      <Box flex="100 1 300px" miw={0}>
        <Text className="tabular-numbers">
          <b>{formatHours(minutes)} h</b> in {formatPlural(entryCount, 'entry', 'entries')}
        </Text>
        <Text size="xs" mt={2}>
          {formatRules(assigningRules)}.
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2} mt={2}>
          Such as {sampleTitles.map((title) => `“${title || '(No title)'}”`).join(', ')}
        </Text>
        {exceptions.length > 0 && (
          <Box component="details" fz="xs" c="dimmed">
            <Box component="summary" py={3} w="fit-content" className="mantine-focus-auto">
              {formatPlural(exceptions.length, 'exception')}, left unassigned
            </Box>
            {formatRules(exceptions)}.
          </Box>
        )}
      </Box>
      <Box flex="1 1 320px" miw={0}>
        {canWrite ? <AcceptForm {...props} /> : <Text fw={600}>{client}</Text>}
      </Box>
    </Flex>
  );
}
