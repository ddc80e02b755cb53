import { List, Tabs, Text } from '@mantine/core';

const STEPS_BY_PROVIDER = {
  Google: [
    'In Google Calendar on a computer, open Settings and pick your calendar on the left.',
    'Under “Integrate calendar”, copy “Secret address in iCal format”.',
  ],
  Outlook: [
    'In Outlook on the web, open Settings, then Calendar, then “Shared calendars”.',
    'Under “Publish a calendar”, choose “Can view all details”, publish, and copy the ICS link.',
  ],
  iCloud: [
    'In Calendar, open the sharing options of your calendar.',
    'Turn on “Public Calendar” and copy the link.',
  ],
};

export function LinkHelp() {
  return (
    <Tabs defaultValue="Google">
      <Text size="xs" c="dimmed">
        Where is my link?
      </Text>
      <Tabs.List aria-label="Where is my link?">
        {Object.keys(STEPS_BY_PROVIDER).map((provider) => (
          <Tabs.Tab key={provider} value={provider}>
            {provider}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {Object.entries(STEPS_BY_PROVIDER).map(([provider, steps]) => (
        <Tabs.Panel key={provider} value={provider} pt="sm">
          <List type="ordered" size="sm" c="dimmed" spacing={4}>
            {steps.map((step) => (
              <List.Item key={step}>{step}</List.Item>
            ))}
          </List>
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
