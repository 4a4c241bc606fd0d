/** @import { Failure } from "./index.js" */

export class HindsightError extends Error {
  /** @param {Pick<Failure, "cause" | "detail"> & Partial<Failure>} failure */
  constructor({ cause, rejection = "", detail }) {
    super(detail);
    this.name = "HindsightError";
    /** @override */
    this.cause = cause;
    this.rejection = rejection;
  }
}
