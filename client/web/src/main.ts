import { Project } from "./daemon/project";
import { Assets } from "./project/assets";
import { showHeader } from "./project/header";
import { type Place, SourcePage } from "./project/source_page";
import { fill, html, notice } from "./widgets/dom";

function readPlace(): Place {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { source: fields.get("source") ?? "", tab: fields.get("tab") ?? "", clip: fields.get("clip") ?? "" };
}

function go(change: Partial<Place>): void {
  const place = { ...readPlace(), source: shownSource(), ...change };
  location.hash = new URLSearchParams(Object.entries(place).filter(([, value]) => value)).toString();
}

let firstSource: string | undefined;

function shownSource(): string {
  if (!project.reports.has(firstSource ?? "") && project.connection === "live") firstSource = project.sources[0];
  return readPlace().source || (firstSource ?? "");
}

function explainAbsence(): HTMLElement {
  if (project.connection === "lost") return notice("Nothing to show");
  if (project.connection === "connecting" || project.progress || project.builds < 2) return notice("Loading…");
  return project.sources.length === 0
    ? notice(
        "No sources yet",
        "Save a script or a model in this project, or start with ",
        html("code", {}, "sinew init"),
        ".",
      )
    : notice("This source is gone", `${shownSource()} is no longer built.`);
}

function update(): void {
  const source = shownSource();
  const report = project.reports.get(source);
  showHeader(header, project);
  banner.hidden = project.connection !== "lost";
  assets.update(source);
  if (!report) {
    page.close();
    return void fill(main, explainAbsence());
  }
  if (!page.element.isConnected) fill(main, page.element);
  page.show(report, readPlace(), project.builds);
}

const project = new Project(update);
const header = html("header");
const banner = html(
  "div",
  { class: "banner", role: "alert" },
  "The daemon has gone, so this page is out of date. Run ",
  html("code", {}, "sinew ui"),
  " for a new one.",
);
const assets = new Assets(project, (source) =>
  go({ source, tab: readPlace().tab === "Build" ? "Build" : "", clip: "" }),
);
const page = new SourcePage(go);
const main = html("main");

fill(document.body, header, banner, assets.element, main);
onhashchange = update;
update();
