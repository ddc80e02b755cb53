import { Code, List, Stack, Text } from '@mantine/core';

// Each `index` is a stable key, because the parts of `text` are never reordered.

/** Renders the backtick code spans in `text`. */
export function InlineMarkdown({ text }: { text: string }) {
  return text.split('`').map((segment, index) => (index % 2 ? <Code key={index}>{segment}</Code> : segment));
}

/** Returns the items of a Markdown list that has one line per item. */
export const parseListItems = (text: string): string[] =>
  text.split('\n').map((line) => line.replace(/^- /, ''));

/** Renders paragraphs, lists and code spans, the only Markdown syntax that the OpenAPI descriptions use. */
export function Markdown({ text }: { text: string }) {
  return (
    <Stack gap="xs">
      {text.split('\n\n').map((block, index) =>
        block.startsWith('- ') ? (
          <List key={index} size="sm" spacing={4}>
            {parseListItems(block).map((item) => (
              <List.Item key={item}>
                <InlineMarkdown text={item} />
              </List.Item>
            ))}
          </List>
        ) : (
          <Text key={index}>
            <InlineMarkdown text={block} />
          </Text>
        ),
      )}
    </Stack>
  );
}
