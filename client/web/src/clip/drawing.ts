// Paints a timeline's ruler, keys and curves.
import type { Curve, Sheet } from "../sinew/inspector/preview_pb";
import { brief, roundStep } from "../widgets/numbers";

export const rowHeight = 22;
export const rulerHeight = 26;
export const curveColours = ["#ff7a76", "#7ddc8b", "#5ab0ff", "#e6c65a", "#c795ff", "#5fd6d0"];

export interface Row {
  label: string;
  depth: number;
  curves: Curve[];
  /** Of all its keys, ascending. */
  times: number[];
}

/** Maps seconds to pixels. */
export interface Span {
  start: number;
  pixelsPerSecond: number;
}

export class Painter {
  private readonly pen: CanvasRenderingContext2D;
  private readonly width: number;
  private readonly height: number;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly span: Span,
  ) {
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    this.pen = canvas.getContext("2d")!;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "11px system-ui, sans-serif";
  }

  /** In seconds and frames. It comes last, to cover what has scrolled under it. */
  ruler({ frameRate, duration, events }: Sheet): void {
    const rate = Math.max(1, Math.round(frameRate));
    const least = (64 / this.span.pixelsPerSecond) * frameRate;
    const step =
      least < rate
        ? Array.from({ length: rate }, (_, i) => i + 1).find((n) => n >= least && rate % n === 0)!
        : rate * roundStep(least / rate);
    this.box("#0006", 0, 0, this.x(0), this.height);
    this.box("#0006", this.x(duration), 0, this.width, this.height);
    this.box("#22272f", 0, 0, this.width, rulerHeight);
    for (
      let frame = Math.max(0, Math.floor((this.span.start * frameRate) / step) * step);
      this.x(frame / frameRate) < this.width;
      frame += step
    ) {
      const x = Math.round(this.x(frame / frameRate));
      this.box("#ffffff14", x, 6, 1, this.height);
      this.text("#9aa5b4", `${Math.floor(frame / rate)}:${String(frame % rate).padStart(2, "0")}`, x + 4, 14);
    }
    for (const { time, function: name } of events) {
      this.box("#e6c65a", this.x(time) - 1, 15, 3, 11);
      this.text("#e6c65a", name, this.x(time) + 5, 25);
    }
  }

  keys(rows: readonly Row[], scroll: number, chosen: Row | undefined): void {
    const { pen } = this;
    const first = Math.floor(scroll / rowHeight);
    rows.slice(first, first + this.height / rowHeight + 1).forEach((row, i) => {
      const top = rulerHeight + (first + i) * rowHeight - scroll;
      this.box(row === chosen ? "#5ab0ff22" : (first + i) % 2 ? "#ffffff06" : "#0000", 0, top, this.width, rowHeight);
      pen.beginPath();
      let last = -8;
      for (const time of row.times) {
        const [x, y] = [this.x(time), top + rowHeight / 2];
        if (x < last + 2 || x > this.width + 8) continue;
        last = x;
        pen.moveTo(x - 4, y);
        for (const [dx, dy] of [
          [0, -4],
          [4, 0],
          [0, 4],
        ] as const)
          pen.lineTo(x + dx, y + dy);
      }
      pen.fillStyle = ["#e3e9f1", "#aeb9c8", "#7f8c9e"][row.depth]!;
      pen.fill();
    });
  }

  curves(curves: Curve[]): void {
    let [low, high] = [Infinity, -Infinity];
    for (const { values } of curves)
      for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
    if (!Number.isFinite(high - low)) return;
    const margin = Math.max(0.12 * (high - low), 0.01);
    [low, high] = [low - margin, high + margin];
    const toY = (value: number) => this.height - ((value - low) / (high - low)) * (this.height - rulerHeight);
    const step = roundStep((high - low) / 6);
    for (let line = 0; line < 8; line++) {
      const value = (Math.ceil(low / step) + line) * step;
      this.box("#ffffff14", 0, Math.round(toY(value)), this.width, 1);
      this.text("#9aa5b4", brief(value, 4), this.width - 44, toY(value) - 3);
    }
    curves.forEach((curve, i) => this.curve(curve, toY, curveColours[i % curveColours.length]!));
  }

  // A Hermite segment is a Bézier curve with its handles a third of the way along its slopes.
  private curve(
    { times, values, inSlopes, outSlopes, inWeights, outWeights }: Curve,
    toY: (value: number) => number,
    colour: string,
  ): void {
    const { pen } = this;
    pen.strokeStyle = colour;
    pen.lineWidth = 1.5;
    pen.beginPath();
    pen.moveTo(0, toY(values[0]!));
    let last = -Infinity;
    times.forEach((time, i) => {
      const [x, value, gap] = [this.x(time), values[i]!, time - times[i - 1]!];
      if (x - last > 7) this.box(colour, x - 2, toY(value) - 2, 4, 4);
      last = x;
      if (i === 0 || inSlopes.length === 0) return pen.lineTo(x, toY(value));
      const [before, leaving, arriving] = [values[i - 1]!, outSlopes[i - 1]!, inSlopes[i]!];
      if (!Number.isFinite(leaving + arriving)) return (pen.lineTo(x, toY(before)), pen.lineTo(x, toY(value)));
      const [a, b] = [gap * (outWeights[i - 1] ?? 1 / 3), gap * (inWeights[i] ?? 1 / 3)];
      pen.bezierCurveTo(
        this.x(time - gap + a),
        toY(before + a * leaving),
        this.x(time - b),
        toY(value - b * arriving),
        x,
        toY(value),
      );
    });
    pen.lineTo(this.width, toY(values.at(-1)!));
    pen.stroke();
  }

  private x(time: number): number {
    return (time - this.span.start) * this.span.pixelsPerSecond;
  }

  private box(colour: string, x: number, y: number, width: number, height: number): void {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  private text(colour: string, text: string, x: number, y: number): void {
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x, y);
  }
}
