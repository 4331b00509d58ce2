// Finds the engine a folder where the user's own cannot be written, as in a serverless function.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

function usualFolder(): string | undefined {
  const { HOME: home, XDG_STATE_HOME: state = "" } = process.env;
  const onMac = process.platform === "darwin";
  if (!onMac && isAbsolute(state)) return join(state, "vouchgate");
  return home && join(home, onMac ? "Library/Application Support" : ".local/state", "vouchgate");
}

function canUse(folder: string): boolean {
  if (!existsSync(folder)) return folder !== dirname(folder) && canUse(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return statSync(folder).isDirectory();
  } catch {
    return false;
  }
}

/** Returns undefined for the process's own. The engine then names whatever is wrong with it. */
export function engineEnvironment(): NodeJS.ProcessEnv | undefined {
  const [user, usual] = [process.geteuid?.(), usualFolder()]; // Windows has no such id
  if (process.env.VOUCHGATE_HOME || user === undefined || (usual && canUse(usual))) return undefined;
  const folder = join(tmpdir(), `vouchgate-${user}`);
  try {
    mkdirSync(folder, { mode: 0o700, recursive: true });
    const found = lstatSync(folder); // another user may have put a link there
    return found.isDirectory() && found.uid === user ? { ...process.env, VOUCHGATE_HOME: folder } : undefined;
  } catch {
    return undefined;
  }
}
