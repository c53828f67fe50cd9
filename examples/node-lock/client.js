// Takes one lock again and again, and prints each hold as a line for "ebb drill custom". See docs/custom-drills.md.
const { setTimeout: sleep } = require("node:timers/promises");
const Redis = require("ioredis");
const { Mutex } = require("redis-semaphore");

const LOCK = "invoice";
const LEASE_MS = 1000;
const WORK_MS = 100;

function addresses(list) {
  return list.split(",").map((address) => ({ host: address.split(":")[0], port: Number(address.split(":")[1]) }));
}

function connect(env) {
  const password = env.EBB_PASSWORD || undefined;
  const username = env.EBB_USER || undefined;
  // The library puts "mutex:" before a lock's name, so only the connection can put the drill's prefix first.
  const keyPrefix = env.EBB_KEY_PREFIX;
  const options = { username, password, keyPrefix, commandTimeout: 1000, connectTimeout: 1000 };
  if (env.EBB_MODE === "cluster") {
    return new Redis.Cluster(addresses(env.EBB_NODES), { keyPrefix, redisOptions: options });
  }
  if (env.EBB_MODE === "replication") {
    return new Redis(env.EBB_URL, options);
  }
  return new Redis({
    ...options,
    name: env.EBB_SENTINEL_NAME,
    sentinels: addresses(env.EBB_SENTINELS),
    sentinelUsername: env.EBB_MODE === "consensus" ? username : undefined,
    sentinelPassword: env.EBB_MODE === "consensus" ? password : undefined,
    sentinelCommandTimeout: 1000,
    failoverDetector: true,
  });
}

async function holdOnce(redis) {
  const mutex = new Mutex(redis, LOCK, { lockTimeout: LEASE_MS, refreshInterval: 0, acquireAttemptsLimit: 1 });
  const asked = Date.now();
  if (!(await mutex.tryAcquire())) {
    return;
  }
  const granted = Date.now();
  await sleep(WORK_MS);
  // The lease may have begun as soon as the request was sent, so the lock is surely ours only until then plus the lease.
  const end = Math.min(Date.now(), asked + LEASE_MS);
  if (granted < end) {
    console.log(
      JSON.stringify({ client: process.env.EBB_CLIENT, op: "hold", key: LOCK, start_ms: granted, end_ms: end }),
    );
  }
  await mutex.release();
}

async function main() {
  const redis = connect(process.env);
  redis.on("error", (error) => console.error(error.message));
  // A blank line tells --wait-for-clients that this client has connected.
  redis.once("ready", () => console.log());
  for (;;) {
    // Errors are to be expected during a fault.
    await holdOnce(redis).catch((error) => console.error(error.message));
    await sleep(20 + Math.random() * 30);
  }
}

main();
