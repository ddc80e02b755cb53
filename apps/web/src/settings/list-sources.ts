import type { PublishedFeed, Token, User, Webhook } from '@calbus/protocol';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import type { QueryTopic } from '../api/query-client.ts';

export interface ListSource<Row> {
  topic: QueryTopic;
  fetchRows(): Promise<Row[]>;
}

const limit = 5000;

export const TOKENS: ListSource<Token> = {
  topic: 'tokens',
  fetchRows: () => api.all('listTokens', { limit }),
};
export const USERS: ListSource<User> = { topic: 'users', fetchRows: () => api.all('listUsers', { limit }) };
export const WEBHOOKS: ListSource<Webhook> = {
  topic: 'webhooks',
  fetchRows: () => api.all('listWebhooks', { limit }),
};
export const FEEDS: ListSource<PublishedFeed> = {
  topic: 'feeds',
  fetchRows: () => api.all('listPublishedFeeds', { limit }),
};

export const useListQuery = <Row>({ topic, fetchRows }: ListSource<Row>) =>
  useQuery({ queryKey: [topic], queryFn: fetchRows });
