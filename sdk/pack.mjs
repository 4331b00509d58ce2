// Builds the npm tarballs: node pack.mjs FOLDER [PLATFORM...]
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const targets = {
  "linux-x64": "linux/amd64", "linux-arm64": "linux/arm64", "darwin-x64": "darwin/amd64",
  "darwin-arm64": "darwin/arm64", "win32-x64": "windows/amd64", "win32-arm64": "windows/arm64",
};
const [folder, ...chosen] = process.argv.slice(2);
if (!folder || !chosen.every((platform) => platform in targets)) throw new Error(`usage: node pack.mjs FOLDER [${Object.keys(targets).join(" | ")}]...`);

const sdk = import.meta.dirname;
const scratch = mkdtempSync(join(tmpdir(), "vouchgate-pack-"));
const run = (cwd, [program, ...args], env) => execFileSync(program, args, { cwd, env: { ...process.env, ...env }, stdio: "inherit" });
const manifestOf = (name) => JSON.parse(readFileSync(join(sdk, name, "package.json")));

function pack(manifest, fill) {
  const stage = join(scratch, manifest.name);
  mkdirSync(stage);
  fill(stage);
  for (const notice of ["LICENSE", "NOTICE"]) cpSync(join(sdk, "..", notice), join(stage, notice));
  writeFileSync(join(stage, "package.json"), JSON.stringify({ ...manifest, files: [...manifest.files, "NOTICE"] }, null, 2));
  run(stage, ["npm", "pack", "--silent", "--pack-destination", resolve(folder)]);
}

const copyOf = (name) => (stage) => cpSync(join(sdk, name), stage, { recursive: true });

mkdirSync(folder, { recursive: true });
run(sdk, ["npm", "run", "--silent", "build"]);
const main = manifestOf("typescript");
// Added only here, since a checkout could not install what is not published.
main.optionalDependencies = Object.fromEntries(Object.keys(targets).map((platform) => [`vouchgate-${platform}`, main.version]));
pack(main, copyOf("typescript"));
pack(manifestOf("dsh"), copyOf("dsh"));
for (const platform of chosen.length > 0 ? chosen : [`${process.platform}-${process.arch}`]) {
  const [[os, cpu], [GOOS, GOARCH]] = [platform.split("-"), targets[platform].split("/")];
  const engine = os === "win32" ? "vouchgate.exe" : "vouchgate";
  const manifest = { name: `vouchgate-${platform}`, version: main.version, description: "The engine of the package vouchgate", license: main.license, os: [os], cpu: [cpu], files: [engine] };
  pack(manifest, (stage) => run(join(sdk, ".."), ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", join(stage, engine), "./cmd/vouchgate"], { GOOS, GOARCH, CGO_ENABLED: "0" }));
}
rmSync(scratch, { recursive: true });
