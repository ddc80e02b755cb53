import { formatHours, formatMoney } from '../format/numbers.ts';

export const formatSignedHours = (minutes: number): string =>
  `${minutes > 0 ? '+' : ''}${formatHours(minutes)} h`;

export const formatSignedMoney = (amount: string, currency: string | null): string =>
  `${Number(amount) > 0 ? '+' : ''}${formatMoney(amount, currency)}`;
