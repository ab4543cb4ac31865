import type { Curve, Sheet } from "../sinew/inspector/preview_pb";
import { button, div, html, oncePerFrame, onGestures, onKeys, setAttributes, setText, span } from "../widgets/dom";
import { List } from "../widgets/list";
import { clamp, count } from "../widgets/numbers";
import { curveColours, Painter, type Row, rowHeight, type Span } from "./drawing";

function rowOf(label: string, depth: number, curves: Curve[]): Row {
  const times = new Set<number>();
  for (const curve of curves) for (const time of curve.times) times.add(time);
  return { label, depth, curves, times: [...times].sort((a, b) => a - b) };
}

/** A clip's dope sheet and curves, with the time to scrub. */
export class Timeline {
  private readonly list = new List<Row>({
    label: "Curves. Enter unfolds a group.",
    rowHeight,
    draw: (row) => this.drawLabel(row),
    choose: () => this.showRows(),
    open: (row) => this.unfold(row),
  });
  private readonly canvas = html("canvas");
  private readonly marker = div("marker");
  private readonly area = html(
    "div",
    { class: "area", tabindex: 0, role: "slider", "aria-label": "Frame" },
    this.canvas,
    this.marker,
  );
  private readonly clock = span("figure");
  private readonly modes = ["Dope sheet", "Curves"].map((name, i) => button(name, () => this.setMode(i === 1)));
  readonly element: HTMLElement;
  private readonly redraw = oncePerFrame(() => this.draw());
  private sheet: Sheet | undefined;
  private groups = new Map<Row, Row[]>();
  private unfolded = new Set<string>();
  private showsCurves = false;
  private zoomed: Span | undefined;
  private time = 0;

  constructor(transport: HTMLElement[], seek: (time: number) => void) {
    const byFrames = (frames: number) => seek((Math.round(this.time * this.rate) + frames) / this.rate);
    const toKey = (direction: number) => {
      const times = (this.list.chosen ?? this.list.items[0])?.times ?? [];
      const isBeyond = (time: number) => direction * (time - this.time) > 1e-4;
      seek((direction > 0 ? times.find(isBeyond) : times.findLast(isBeyond)) ?? this.time);
    };
    const frameAll = () => ((this.zoomed = undefined), this.redraw());
    this.element = div(
      "timeline",
      div(
        "bar",
        transport,
        button("Previous key", () => toKey(-1)),
        button("Next key", () => toKey(1)),
        this.clock,
        span("spring"),
        div("joined", this.modes),
        button("Frame all", frameAll),
      ),
      this.list.element,
      this.area,
    );
    onGestures(this.area, {
      drag: (dx, _, event) =>
        event.shiftKey || event.buttons & 4
          ? this.zoom(1, 0, dx)
          : seek(Math.round(this.timeAt(event) * this.rate) / this.rate),
      zoom: (factor, event) => this.zoom(factor, this.timeAt(event)),
    });
    onKeys(this.area, {
      ArrowLeft: () => byFrames(-1),
      ArrowRight: () => byFrames(1),
      PageUp: () => toKey(-1),
      PageDown: () => toKey(1),
      Home: () => seek(0),
      End: () => seek(Infinity),
      f: frameAll,
      "+": () => this.zoom(1.5, this.time),
      "=": () => this.zoom(1.5, this.time),
      "-": () => this.zoom(1 / 1.5, this.time),
    });
    this.list.element.addEventListener("scroll", this.redraw);
    new ResizeObserver(this.redraw).observe(this.area);
    this.setMode(false);
  }

  show(sheet: Sheet): void {
    this.sheet = sheet;
    const grouped = new Map<string, Curve[]>();
    for (const curve of sheet.curves)
      (grouped.get(curve.group) ?? grouped.set(curve.group, []).get(curve.group)!).push(curve);
    this.groups = new Map([[rowOf("All keys", 0, sheet.curves), []]]);
    for (const [name, curves] of grouped)
      this.groups.set(
        rowOf(name || "Animator", 1, curves),
        curves.map((curve) => rowOf(curve.name, 2, [curve])),
      );
    const old = this.list.chosen;
    this.list.chosen = [...this.groups]
      .flat(2)
      .find(({ label, curves }) => label === old?.label && curves[0]?.group === old.curves[0]?.group);
    this.showRows();
  }

  showTime(time: number): void {
    this.time = time;
    const [frame, last] = [time, this.sheet?.duration ?? 0].map((seconds) => Math.round(seconds * this.rate));
    this.marker.style.translate = `${(time - this.span.start) * this.span.pixelsPerSecond}px`;
    setText(this.clock, `Frame ${frame} of ${last} · ${time.toFixed(2)} s`);
    setAttributes(this.area, { "aria-valuenow": frame, "aria-valuemin": 0, "aria-valuemax": last });
  }

  private get rate(): number {
    return this.sheet?.frameRate || 60;
  }

  private get span(): Span {
    const pixelsPerSecond = Math.max(1, this.area.clientWidth - 28) / (this.sheet?.duration || 1);
    return this.zoomed ?? { start: -14 / pixelsPerSecond, pixelsPerSecond };
  }

  /** The summary has too many to tell apart, so it shows the first group's. */
  private get plotted(): Curve[] {
    return (this.list.chosen?.depth ? this.list.chosen : this.list.items[1])?.curves ?? [];
  }

  private timeAt({ clientX }: MouseEvent): number {
    return this.span.start + (clientX - this.area.getBoundingClientRect().left) / this.span.pixelsPerSecond;
  }

  private zoom(factor: number, about: number, shift = 0): void {
    const { start, pixelsPerSecond: old } = this.span;
    const pixelsPerSecond = clamp(old * factor, 100 / (this.sheet?.duration || 1), 400 * this.rate);
    this.zoomed = { start: about - ((about - start) * old + shift) / pixelsPerSecond, pixelsPerSecond };
    this.redraw();
  }

  private setMode(showsCurves: boolean): void {
    this.showsCurves = showsCurves;
    this.modes.forEach((mode, i) => setAttributes(mode, { "aria-pressed": i === Number(showsCurves) }));
    this.showRows();
  }

  private unfold({ label, depth }: Row): void {
    if (depth === 1 && !this.unfolded.delete(label)) this.unfolded.add(label);
    this.showRows();
  }

  private showRows(): void {
    this.list.show(
      [...this.groups].flatMap(([group, rows]) => (this.unfolded.has(group.label) ? [group, ...rows] : [group])),
    );
    this.redraw();
  }

  private drawLabel(row: Row): HTMLElement[] {
    const colour = this.showsCurves && row.depth === 2 ? this.plotted.indexOf(row.curves[0]!) : -1;
    const sign = span(
      `sign depth${row.depth}`,
      row.depth === 1 ? (this.unfolded.has(row.label) ? "▾" : "▸") : colour >= 0 && "●",
    );
    if (colour >= 0) sign.style.color = curveColours[colour % curveColours.length]!;
    sign.onmousedown = () => this.unfold(row);
    const keys = row.curves.reduce((sum, curve) => sum + curve.times.length, 0);
    const label = row.depth === 1 ? row.label.split("/").at(-1) : row.label;
    return [sign, html("span", { class: "name", title: row.label }, label), span("faint", count(keys, "key"))];
  }

  private draw(): void {
    if (!this.sheet) return;
    const painter = new Painter(this.canvas, this.span);
    if (this.showsCurves) painter.curves(this.plotted);
    else painter.keys(this.list.items, this.list.element.scrollTop, this.list.chosen);
    if (this.sheet.frameRate > 0) painter.ruler(this.sheet);
    this.showTime(this.time);
  }
}
