// Answers the cases of conformance_test.go, one a line.
import { text } from "node:stream/consumers";
import * as verify from "vouchgate/verify";

async function answer(c) {
  if (c.kind === "id") return verify.decisionId(c.claims, c.expiry);
  if (c.kind === "ledger") {
    const report = await verify.verifyLedger(c.path, c.key, { since: c.since });
    return `${report.records} ${report.uncovered} ${report.pruned} ${report.restart?.cause ?? "-"}`;
  }
  if (c.kind === "proof") verify.verifyProof(c.proof, c.key);
  else if (c.kind === "decision") verify.verifyDecision(c.record);
  else {
    const [first, last, ...path] = c.hashes.map((hash) => Buffer.from(hash, "base64"));
    const [small, size] = c.numbers.map(BigInt);
    if (c.kind === "inclusion") verify.verifyInclusion(first, small, size, path, last);
    else verify.verifyConsistency(small, first, size, path, last);
  }
  return "sound";
}

const answers = [];
for (const line of (await text(process.stdin)).trimEnd().split("\n")) answers.push(await answer(JSON.parse(line)).catch((error) => error.name));
console.log(answers.join("\n"));
