#!/usr/bin/env node
import { spawnSync } from "node:child_process";
import { findEngine } from "./local.js";

try {
  const { status, error } = spawnSync(findEngine(), process.argv.slice(2), { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = status ?? 2;
} catch (error) {
  console.error(`vouchgate: ${(error as Error).message}`);
  process.exitCode = 2;
}
