import { Select, type SelectProps } from '@mantine/core';

export function TimeZoneSelect(props: SelectProps) {
  // `Intl.supportedValuesOf` omits UTC and time zone aliases, and `props.value` may be an alias.
  const timeZones = new Set([props.value || 'UTC', 'UTC', ...Intl.supportedValuesOf('timeZone')]);
  return <Select searchable limit={50} nothingFoundMessage="No such zone" data={[...timeZones]} {...props} />;
}
