import { hash, randomBytes } from 'node:crypto';

export const hashSecret = (secret: string): string => hash('sha256', secret, 'base64url');

export const generateSecret = (): string => randomBytes(32).toString('base64url');
