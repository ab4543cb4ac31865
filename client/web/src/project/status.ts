import { type SourceReport, SourceReport_State as State } from "../sinew/v1/build_pb";
import { Severity } from "../sinew/v1/types_pb";

export type Health = "failed" | "warning" | "built" | "cached";

export function healthOf({ state, diagnostics }: SourceReport): Health {
  if (state === State.FAILED) return "failed";
  if (diagnostics.some(({ severity }) => severity === Severity.WARNING)) return "warning";
  return state === State.BUILT ? "built" : "cached";
}

/** Faults of the project as a whole come under the source ".". */
export const titleOf = (source: string) => (source === "." ? "The project" : source);
