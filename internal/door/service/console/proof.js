import { call } from "./api.js";
import { el, loader } from "./dom.js";

const keyFile = "ledger.key.pub";

/** JSON in which no character can hide or steer a terminal. */
function asciiJSON(value) {
  return JSON.stringify(value, null, 2).replace(/[^\n -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Buttons that save a record's proof and the key that checks it. @param {number} seq */
export function proofButtons(seq) {
  const proofFile = `proof-${seq}.json`;
  const outcome = el("div.saved", { role: "status" });
  const saving = (name, fetchText) => loader(outcome, async (signal) => {
    download(name, await fetchText(signal));
    return el("p.muted", {}, "Check it with ", el("code", {}, `vouchgate audit verify --proof ${proofFile} --key ${keyFile}`),
      ". A key from here is only this service's word, so compare it with one that you have kept.");
  });
  const saveProof = saving(proofFile, async (signal) => asciiJSON(await call(`v1/ledger/records/${seq}/proof`, { signal })));
  const saveKey = saving(keyFile, async (signal) => `${(await call("v1/ledger/key", { signal })).public_key}\n`);
  return [
    el("button", { type: "button", click: saveProof }, `Save a proof of record ${seq}`),
    el("button", { type: "button", click: saveKey }, "Save the public key"),
    outcome,
  ];
}
