import type { Project } from "../daemon/project";
import { fill, html, span } from "../widgets/dom";
import { bytes, count } from "../widgets/numbers";

export function showHeader(header: HTMLElement, { status, progress, connection }: Project): void {
  const name = status?.root.split("/").at(-1);
  const failing = status?.failingSources ?? 0;
  document.title = [failing > 0 && `${failing} failing`, name, "Sinew"].filter(Boolean).join(" · ");
  const states = { connecting: "Connecting…", live: "Live", lost: "Disconnected" };
  fill(
    header,
    html("h1", {}, "Sinew"),
    html("span", { title: status?.root }, name),
    span("spring"),
    progress &&
      span(
        "",
        html("progress", { value: progress.done, max: progress.total }),
        ` ${progress.done} of ${progress.total}`,
      ),
    failing > 0 && span("failed", `${failing} failing`),
    status && [
      span("faint", count(status.sources, "source")),
      span("faint", `${count(status.jobs?.built ?? 0, "job")} built, ${status.jobs?.cached ?? 0} from the cache`),
      span("faint", `Cache ${bytes(status.cacheBytes)} of ${bytes(status.cacheLimitBytes)}`),
    ],
    span(`connection ${connection}`, states[connection]),
  );
}
