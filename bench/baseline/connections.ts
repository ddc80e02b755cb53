import pg from 'pg';

export const QUEUE_NAME = 'sync';
export const redisConnection = { host: '127.0.0.1', port: Number(process.env.REDIS_PORT) };
export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 16 });
