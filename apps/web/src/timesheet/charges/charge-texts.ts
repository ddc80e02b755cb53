import type { TimesheetCharge } from '@calbus/protocol';
import { formatMonth } from '../../format/times.ts';

export const CHARGE_TYPE_LABELS: Record<TimesheetCharge['type'], string> = {
  retainer: 'Retainer',
  fixed_fee: 'Fixed fee',
  expense: 'Expense',
  discount: 'Discount',
};

export function formatChargeTitle({ type, title, month, percent }: TimesheetCharge): string {
  if (title !== null) return title;
  if (month) return `${CHARGE_TYPE_LABELS[type]} for ${formatMonth(`${month}-01`)}`;
  return percent ? `${percent}% discount` : CHARGE_TYPE_LABELS[type];
}
