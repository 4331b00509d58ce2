import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Guard } from "vouchgate";

export interface Config {
  /** A policy's path, or the policy itself: Vouchgate's, or one of dsh-action-guard. */
  policy?: string | object;
  ledger?: string | { path: string };
  /** A service to use in place of a local engine, and its token. The default token is VOUCHGATE_TOKEN. */
  url?: string;
  token?: string;
}

export interface Engine {
  guard: Guard;
  close(): Promise<void>;
}

async function started(policy: string | undefined, audit?: string): Promise<Guard> {
  const guard = new Guard({ policy, audit });
  const probe = guard.session();
  await probe.request("");
  await probe.close();
  return guard;
}

/** If the engine cannot start, each call is refused with the cause. */
export async function openEngine(config: Config, warn: (message: string) => void): Promise<Engine> {
  if (config.url !== undefined) {
    if (config.policy !== undefined || config.ledger !== undefined) throw new TypeError("a service has its own policy and ledger: leave those out");
    const guard = new Guard({ url: config.url, token: config.token });
    return { guard, close: () => guard.close() };
  }
  let policy = config.policy;
  let folder: string | undefined;
  if (typeof policy === "object") {
    folder = await mkdtemp(join(tmpdir(), "dsh-vouchgate-"));
    await writeFile(join(folder, "policy.json"), JSON.stringify(Object.keys(policy).length > 0 ? policy : { version: 1 }));
    policy = join(folder, "policy.json");
  }
  const path = policy;
  const audit = typeof config.ledger === "object" ? config.ledger.path : config.ledger;
  // A ledger that cannot be opened changes no verdict. Any other fault comes back without it.
  const guard = await started(path, audit).catch((error: Error) => {
    warn(`trying without the ledger, since ${error.message.replace(/, so nothing.*/, "")}`);
    return new Guard({ policy: path });
  });
  return {
    guard,
    async close() {
      await guard.close();
      if (folder) await rm(folder, { recursive: true, force: true });
    },
  };
}
