// Each clip's share of a state.
import type { Frame, Frame_Motion, Outline } from "../sinew/v1/playback_pb";
import { button, div, fill, html, setAttributes, setText, span, svg } from "../widgets/dom";
import { clamp } from "../widgets/numbers";

type Update = (frame: Frame) => void;
const mostPlots = 6;

/** Each child is a dot as large as its share, and the parameters are a cross. */
function plot(motions: Frame_Motion[], tree: number, updates: Update[]): SVGElement {
  const { axes } = motions[tree]!;
  const children = [...motions.keys()].filter((i) => motions[i]!.parent === tree);
  const [width, height, margin] = [260, axes.length === 1 ? 36 : 150, 18];
  const scale = (axis: "x" | "y", side: number) => {
    const values = children.map((i) => motions[i]!.position![axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const isFlat = high === low || (axis === "y" && axes.length === 1);
    return (value: number) =>
      isFlat ? side / 2 : clamp(margin + ((value - low) / (high - low)) * (side - 2 * margin), 3, side - 3);
  };
  const [toX, toY] = [scale("x", width), scale("y", height)];
  const place = (x = 0, y = 0) => `translate(${toX(x)} ${height - toY(y)})`;
  const dots = children.map((i) => {
    const { name, position } = motions[i]!;
    const dot = svg("circle", { transform: place(position!.x, position!.y) }, svg("title", {}, name));
    updates.push((frame) => {
      const share = frame.motions[i]!.weight / (frame.motions[tree]!.weight || 1);
      setAttributes(dot, { r: 2.5 + 13 * Math.sqrt(share) });
    });
    return dot;
  });
  const cross = svg("path", { d: "M-6 0H6M0-6V6" });
  updates.push(({ parameters }) =>
    setAttributes(cross, { transform: place(parameters[axes[0]!], parameters[axes[1] ?? -1]) }),
  );
  return svg("svg", { class: "plot", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true }, dots, cross);
}

export class Shares {
  readonly element = div("shares");
  private updates: Update[] = [];
  private shape = "";

  constructor(private readonly openClip: (name: string) => void) {}

  update(outline: Outline, frame: Frame): void {
    const shape = JSON.stringify(
      frame.motions.map(({ name, parent, position, axes }) => [name, parent, position, axes]),
    );
    if (shape !== this.shape) this.build(outline, frame.motions);
    this.shape = shape;
    for (const update of this.updates) update(frame);
  }

  private build(outline: Outline, motions: Frame_Motion[]): void {
    this.updates = [];
    let plots = 0;
    const draw = (index: number): HTMLElement => {
      const { name, blendType, axes, isClip } = motions[index]!;
      const [bar, figure] = [html("meter", { "aria-hidden": true }), span("figure")];
      this.updates.push((frame) => {
        bar.value = frame.motions[index]!.weight;
        setText(figure, `${Math.round(100 * frame.motions[index]!.weight)}%`);
      });
      const label = isClip
        ? button(name, () => this.openClip(name), { class: "link name", title: "Show its keys" })
        : span("name", name || "No motion");
      if (!blendType) return div("share", label, bar, figure);
      const by = axes.map((axis) => outline.parameters[axis]?.name ?? "?").join(", ");
      return div(
        "tree",
        div("share", label, span("tag", blendType.replaceAll("_", " ") + (by && ` by ${by}`))),
        axes.length > 0 && plots++ < mostPlots && plot(motions, index, this.updates),
        [...motions.keys()].filter((i) => motions[i]!.parent === index).map(draw),
      );
    };
    fill(this.element, motions.length > 0 && draw(0));
  }
}
