import { type ClipChoice, ClipView } from "../clip/view";
import { ControllerView } from "../controller/view";
import type { SourceReport } from "../sinew/v1/build_pb";
import type { View } from "../view";
import { showDiagnostic } from "../widgets/diagnostics";
import { button, div, fill, html, setAttributes, span } from "../widgets/dom";
import { BuildView } from "./build_view";
import { healthOf, titleOf } from "./status";

/** Where the user is. It is kept in the address, so that reloading and going back work. */
export interface Place {
  source: string;
  tab: string;
  clip: string;
}

type Tab = "Controller" | "Clip" | "Build";

function tabsOf(report: SourceReport, clip: string): Tab[] {
  const { source, artifacts } = report;
  if (source === "." || /\.test\.rhai$/i.test(source)) return ["Build"];
  if (!/\.rhai$/i.test(source)) return ["Clip", "Build"];
  const isLibrary = artifacts.length === 0 && healthOf(report) !== "failed";
  return isLibrary ? ["Build"] : clip ? ["Controller", "Clip", "Build"] : ["Controller", "Build"];
}

/** The clips of a model, by the names that they are shown under. */
function clipsOf({ source, clips, artifacts }: SourceReport): Map<string, ClipChoice> {
  const choices = clips.flatMap(({ name: clip, artifact: file }) =>
    artifacts
      .filter(({ name }) => name === file)
      .map(({ name, digest }): [string, ClipChoice] => [
        `${clip} (${name})`,
        { source, clip, artifactName: name, artifactDigest: digest },
      ]),
  );
  return new Map(/\.rhai$/i.test(source) ? [] : choices);
}

/** One source: its diagnostics, and a choice of views. */
export class SourcePage {
  private readonly title = div("heading");
  private readonly tabs = div("joined");
  private readonly clips = html("select", { "aria-label": "Clip" });
  private readonly diagnostics = html("div", {
    class: "diagnostics",
    tabindex: 0,
    "aria-label": "Diagnostics",
    "aria-live": "polite",
  });
  private readonly holder = div("holder");
  readonly element = div("source", div("bar", this.title, this.clips, this.tabs), this.diagnostics, this.holder);
  private report: SourceReport | undefined;
  private view: View | undefined;
  private viewKey = "";
  private builds = 0;

  constructor(private readonly go: (change: Partial<Place>) => void) {
    this.clips.onchange = () => go({ clip: this.clips.value });
  }

  show(report: SourceReport, place: Place, builds: number): void {
    const hasChanged = report !== this.report;
    this.report = report;
    if (hasChanged) this.showReport(report);
    const tabs = tabsOf(report, place.clip);
    const tab = tabs.find((own) => own === place.tab) ?? tabs[0]!;
    if (this.tabs.textContent !== tabs.join(""))
      fill(
        this.tabs,
        tabs.map((own) => button(own, () => this.go({ tab: own }))),
      );
    for (const own of this.tabs.children) setAttributes(own, { "aria-pressed": own.textContent === tab });
    const names = [...clipsOf(report).keys()];
    this.clips.hidden = tab !== "Clip" || names.length < 2;
    this.clips.selectedIndex = Math.max(0, names.indexOf(place.clip));

    const key = JSON.stringify([report.source, tab, tab === "Clip" && place.clip]);
    if (key !== this.viewKey) {
      this.close();
      this.view = this.makeView(tab, place.clip);
      fill(this.holder, this.view.element);
    } else if (hasChanged || builds !== this.builds) {
      this.view?.refresh(hasChanged);
    }
    [this.viewKey, this.builds] = [key, builds];
  }

  close(): void {
    this.view?.close();
    [this.view, this.viewKey] = [undefined, ""];
  }

  private showReport(report: SourceReport): void {
    const { source, reasons, diagnostics, seconds } = report;
    const health = healthOf(report);
    fill(
      this.title,
      html("h2", {}, titleOf(source)),
      span(`tag ${health}`, health),
      span("name faint", reasons.length > 0 && `${reasons.join("; ")} · ${(1000 * seconds).toFixed(1)} ms`),
    );
    fill(this.diagnostics, diagnostics.map(showDiagnostic));
    fill(
      this.clips,
      [...clipsOf(report).keys()].map((name) => html("option", { value: name }, name)),
    );
  }

  private makeView(tab: Tab, clip: string): View {
    const { source } = this.report!;
    if (tab === "Build") return new BuildView(() => this.report!);
    if (tab === "Controller") return new ControllerView(source, (name) => this.go({ tab: "Clip", clip: name }));
    return new ClipView(() => {
      const clips = clipsOf(this.report!);
      return clips.get(clip) ?? [...clips.values()][0] ?? { source, clip };
    });
  }
}
