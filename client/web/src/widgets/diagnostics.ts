import { type Diagnostic, Severity } from "../sinew/v1/types_pb";
import { div, html, span } from "./dom";

const severities: Partial<Record<Severity, string>> = { [Severity.WARNING]: "warning", [Severity.NOTE]: "note" };

function placeOf({ file, line, column, offset }: Diagnostic): string {
  return offset === undefined ? [file, line, column].filter(Boolean).join(":") : `${file}: byte ${offset}`;
}

function excerptOf({ excerpt, excerptColumn, line }: Diagnostic): HTMLElement {
  const characters = [...excerpt];
  const before = characters.slice(0, excerptColumn > 0 ? excerptColumn - 1 : undefined).join("");
  const [, marked, after] = /^(\w+|.?)(.*)$/su.exec(excerpt.slice(before.length))!;
  return html(
    "pre",
    {},
    span("faint", `${line}  `),
    before,
    excerptColumn > 0 && html("mark", {}, marked || " "),
    after,
  );
}

export function showDiagnostic(diagnostic: Diagnostic): HTMLElement {
  const severity = severities[diagnostic.severity] ?? "error";
  return div(
    `diagnostic ${severity}`,
    div(
      "",
      html("b", {}, severity),
      " ",
      diagnostic.message,
      " ",
      span("faint", `${placeOf(diagnostic)} [${diagnostic.code}]`),
    ),
    diagnostic.excerpt !== "" && excerptOf(diagnostic),
    diagnostic.hint !== "" && div("hint", diagnostic.hint),
  );
}
