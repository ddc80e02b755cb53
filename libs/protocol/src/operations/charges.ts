import { z } from 'zod';
import { Charge, NewCharge } from '../timesheet-charges.ts';
import { Id } from '../values.ts';
import type { Operations } from './operation.ts';

const ChargeIdParams = z.strictObject({ chargeId: Id });
const ChargeReply = z.object({ charge: Charge });

export const chargeOperations = {
  addCharge: {
    summary: 'Add a fixed fee, an expense or a discount',
    method: 'POST',
    path: '/v1/timesheet/charges',
    status: 201,
    access: 'write',
    input: NewCharge,
    output: ChargeReply,
  },
  replaceCharge: {
    summary: 'Replace a charge that is not locked',
    method: 'PUT',
    path: '/v1/timesheet/charges/:chargeId',
    access: 'write',
    input: NewCharge.extend(ChargeIdParams.shape),
    output: ChargeReply,
  },
  deleteCharge: {
    summary: 'Delete a charge that is not locked',
    method: 'DELETE',
    path: '/v1/timesheet/charges/:chargeId',
    status: 204,
    access: 'write',
    input: ChargeIdParams,
    output: z.null(),
  },
} as const satisfies Operations;

export type ChargeOperationName = keyof typeof chargeOperations;
