import { explain } from "../daemon/calls";
import type { Explanation, SourceReport } from "../sinew/v1/build_pb";
import type { View } from "../view";
import { type Child, div, fill, html, span, table } from "../widgets/dom";
import { brief, bytes } from "../widgets/numbers";

function section(title: string, isWanted: boolean, content: () => Child): Child {
  return isWanted && html("section", {}, html("h3", {}, title), content());
}

const bullets = (items: string[]) =>
  html(
    "ul",
    {},
    items.map((item) => html("li", {}, item)),
  );

function showHistory({ time, wasCached, failed, reasons }: Explanation): Child {
  const what = failed ? "Failed" : wasCached ? "Taken from the cache" : "Built";
  return div("", `${what} on ${new Date(1000 * Number(time)).toLocaleString()}, because:`, bullets(reasons));
}

function showClips({ clips }: SourceReport): Child {
  const millimetres = (value: number) => `${value.toFixed(1)} mm`;
  return table(
    ["Clip", "In", "Length", "Frames", "Joint error", "Foot slide", "Loop seam", "Root moves", "Root turns"],
    clips.map((clip) => [
      clip.name,
      clip.artifact,
      `${brief(clip.duration)} s`,
      String(clip.frames),
      ...[clip.jointErrorMm, clip.footSlideMm, clip.loopSeamMm].map(millimetres),
      clip.cycleDisplacement.map((value) => brief(value)).join(", "),
      `${brief(clip.cycleDegrees, 1)}°`,
    ]),
  );
}

function showCoverage({ coverage }: SourceReport): Child {
  return table(
    ["Controller", "States", "Transitions", "Not reached"],
    coverage.map(({ controller, states, transitions, gaps }) => {
      const reached = (total: number, isState: boolean) =>
        `${total - gaps.filter((gap) => gap.isState === isState).length} of ${total}`;
      return [
        controller,
        reached(states, true),
        reached(transitions, false),
        gaps
          .slice(0, 50)
          .map((gap) => gap.name)
          .join("; "),
      ];
    }),
  );
}

/** Why a source was built, and what came of it. */
export class BuildView implements View {
  readonly element = html("div", { class: "view report", tabindex: 0 });

  constructor(private readonly report: () => SourceReport) {
    this.draw();
    this.refresh(true);
  }

  refresh(hasSourceChanged: boolean): void {
    const report = this.report();
    const show = (history?: Explanation) => report === this.report() && this.draw(history);
    if (hasSourceChanged) explain({ path: report.source }).then(show, () => show());
  }

  close(): void {}

  private draw(history?: Explanation): void {
    const report = this.report();
    const { artifacts, clips, scenarios, coverage } = report;
    fill(
      this.element,
      section("Last build", Boolean(history?.source), () => showHistory(history!)),
      section("Scenarios", scenarios.length > 0, () =>
        table(
          ["Result", "Name", "Line"],
          scenarios.map(({ name, line, failure }) => [
            span(failure ? "failed" : "built", failure ? "failed" : "passed"),
            name,
            String(line),
          ]),
        ),
      ),
      section("Coverage", coverage.length > 0, () => showCoverage(report)),
      section("Outputs", artifacts.length > 0, () =>
        table(
          ["File", "Size", "GUID"],
          artifacts.map(({ path, size, guid }) => [path, bytes(size), html("code", {}, guid)]),
        ),
      ),
      section("Clips", clips.length > 0, () => showClips(report)),
      section("Files read", Boolean(history?.inputs.length), () => bullets(history!.inputs)),
      section("Files looked for", Boolean(history?.missingInputs.length), () => bullets(history!.missingInputs)),
    );
  }
}
