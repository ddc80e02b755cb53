// A substitute for `calbus up` in tests that kill it: locks the data directory, starts both servers and keeps
// running.
import { lockDataDir, startNats, startPostgres } from '../src/index.ts';

const dataDir = process.argv[2];
await lockDataDir(dataDir);
const servers = await Promise.all([startPostgres({ dataDir, durable: false }), startNats({ dataDir })]);
console.log(JSON.stringify(servers));
