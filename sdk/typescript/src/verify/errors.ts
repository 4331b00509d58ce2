/** Evidence does not hold. */
export class TamperError extends Error {
  override name = "TamperError";
}

/** A decision is sound, and its time is over. */
export class ExpiredError extends Error {
  override name = "ExpiredError";
}
