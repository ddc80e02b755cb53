import { useDebouncedCallback } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import { SearchInput } from '../ui/search-input.tsx';

export const MAX_SEARCH_LENGTH = 500;

interface Props {
  searchText: string;
  /** Called with the trimmed text when typing pauses. */
  onSearch(searchText: string): void;
}

export function EventSearchInput({ searchText, onSearch }: Props) {
  const [inputText, setInputText] = useState(searchText);
  const scheduleSearch = useDebouncedCallback((text: string) => text !== searchText && onSearch(text), 250);
  // `searchText` also changes through navigation, such as Back.
  useEffect(() => setInputText((text) => (text.trim() === searchText ? text : searchText)), [searchText]);
  return (
    <SearchInput
      label="Search events"
      flex="1 1 150px"
      maxLength={MAX_SEARCH_LENGTH}
      value={inputText}
      onChange={({ target: { value } }) => {
        setInputText(value);
        scheduleSearch(value.trim());
      }}
    />
  );
}
