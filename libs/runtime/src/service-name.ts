export type ServiceName = 'gateway' | 'fetcher' | 'parser' | 'relay' | 'scheduler' | 'notifier';
