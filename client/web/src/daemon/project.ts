import { type Event, type Progress, type SourceReport, SourceReport_State, type Status } from "../sinew/v1/build_pb";
import { oncePerFrame } from "../widgets/dom";
import { getStatus, subscribe } from "./calls";

function sortByFolder(paths: string[]): string[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
  return paths.sort((a, b) => compare(folderOf(a), folderOf(b)) || compare(a, b));
}

/** What the daemon says of the project, kept up to date. */
export class Project {
  readonly reports = new Map<string, SourceReport>();
  connection: "connecting" | "live" | "lost" = "connecting";
  status: Status | undefined;
  progress: Progress | undefined;
  /** Goes up whenever a build has ended. */
  builds = 0;
  private sorted: string[] | undefined;
  private cursor = "";
  private readonly changed: () => void;

  constructor(onChange: () => void) {
    this.changed = oncePerFrame(onChange);
    void this.follow();
  }

  get sources(): string[] {
    return (this.sorted ??= sortByFolder([...this.reports.keys()]));
  }

  // A browser has six connections to a host for all its tabs, so a hidden tab gives up its own.
  private async follow(): Promise<void> {
    for (let pause = 250; ;) {
      const hiding = new AbortController();
      document.onvisibilitychange = () => hiding.abort();
      try {
        for await (const event of await subscribe(this.cursor, hiding.signal)) this.take(event);
      } catch {
        // However it ends, the state below says so.
      }
      if (!hiding.signal.aborted) {
        pause = this.connection === "live" ? 250 : Math.min(2 * pause, 8000);
        this.connection = "lost";
        this.cursor = "";
        this.changed();
        await new Promise((resume) => setTimeout(resume, pause));
      }
      while (document.hidden) await new Promise((resume) => (document.onvisibilitychange = resume));
    }
  }

  private take({ kind, cursor }: Event): void {
    this.cursor = cursor || this.cursor;
    if (kind.case === "snapshotStart") {
      this.reports.clear();
      this.sorted = undefined;
      this.connection = "connecting";
      this.cursor = "";
    } else if (kind.case === "report") {
      this.takeReport(kind.value);
    } else if (kind.case === "progress") {
      this.progress = kind.value;
    } else {
      if (kind.case === "snapshotEnd") this.connection = "live";
      else this.progress = undefined;
      this.builds++;
      getStatus({}).then(
        (status) => ((this.status = status), this.changed()),
        () => {},
      );
    }
    this.changed();
  }

  private takeReport(report: SourceReport): void {
    const before = this.reports.size;
    const isSilentProject = report.source === "." && report.diagnostics.length === 0;
    if (report.state === SourceReport_State.REMOVED || isSilentProject) this.reports.delete(report.source);
    else this.reports.set(report.source, report);
    if (this.reports.size !== before) this.sorted = undefined;
  }
}
