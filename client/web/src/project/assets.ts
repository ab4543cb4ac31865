import type { Project } from "../daemon/project";
import { div, html, onKeys, span, toggle } from "../widgets/dom";
import { List } from "../widgets/list";
import { healthOf, titleOf } from "./status";

const signs = { failed: "✕", warning: "!", built: "●", cached: "○" };

/** The project's sources. */
export class Assets {
  private readonly filter = html("input", {
    type: "search",
    placeholder: "Filter (/)",
    "aria-label": "Filter sources",
  });
  private readonly nothing = div("faint nothing", "No source matches.");
  private readonly list: List<string>;
  readonly element: HTMLElement;
  private showsOnlyProblems = false;

  constructor(
    private readonly project: Project,
    choose: (source: string) => void,
  ) {
    this.list = new List({ label: "Sources", rowHeight: 26, choose, draw: (source) => this.drawRow(source) });
    const problems = toggle("Problems", false, (isOn) => ((this.showsOnlyProblems = isOn), this.update()));
    this.element = html(
      "aside",
      { class: "assets" },
      div("bar", this.filter, problems),
      this.nothing,
      this.list.element,
    );
    this.filter.oninput = () => this.update();
    const enter = () => (this.list.element.focus(), this.list.moveTo(0));
    onKeys(this.filter, { ArrowDown: enter, Enter: enter });
    onKeys(document.body, { "/": () => this.filter.select() });
  }

  update(chosen?: string): void {
    const { sources, reports } = this.project;
    const wanted = this.filter.value.toLowerCase();
    const hasProblem = (source: string) => ["failed", "warning"].includes(healthOf(reports.get(source)!));
    const shown = sources.filter(
      (source) => (!wanted || source.toLowerCase().includes(wanted)) && (!this.showsOnlyProblems || hasProblem(source)),
    );
    this.nothing.hidden = shown.length > 0 || sources.length === 0;
    this.list.show(shown, chosen);
  }

  private drawRow(source: string): HTMLElement[] {
    const report = this.project.reports.get(source);
    const health = report ? healthOf(report) : "cached";
    const folder = source.slice(0, source.lastIndexOf("/") + 1);
    return [
      html("span", { class: `sign ${health}`, role: "img", "aria-label": health, title: health }, signs[health]),
      html("span", { class: "file", title: source }, titleOf(source).slice(folder.length)),
      span("name faint", folder),
    ];
  }
}
