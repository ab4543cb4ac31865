import type { Frame_Layer, Frame_Playing } from "../sinew/v1/playback_pb";
import { fill, html, onGestures, onKeys, setAttributes, svg } from "../widgets/dom";
import { clamp } from "../widgets/numbers";
import { arrowAt, headsOf, linesOf } from "./arrows";
import { type Arrow, type Box, boxSize, type Diagram } from "./diagram";

const { width, height } = boxSize;
const readableScale = 0.65;
const leastReadable = 0.45;

interface Listener {
  choose(chosen: Box | Arrow | undefined): void;
  open(box: Box): void;
}

/** Arrows of one colour. They are one path, since thousands of elements would make panning slow. */
class Arrows {
  private readonly lines = svg("path", { class: "lines" });
  private readonly heads = svg("path", { class: "heads" });
  readonly element: SVGElement;
  private shown: Arrow[] = [];

  constructor(style: string) {
    this.element = svg("g", { class: `arrows ${style}` }, this.lines, this.heads);
  }

  show(arrows: Arrow[]): void {
    if (arrows.length === this.shown.length && arrows.every((arrow, i) => arrow === this.shown[i])) return;
    this.shown = arrows;
    this.lines.setAttribute("d", linesOf(arrows));
    this.heads.setAttribute("d", headsOf(arrows));
  }
}

/** A diagram to pan, zoom and choose in. */
export class GraphView {
  private readonly arrows = {
    all: new Arrows("all"),
    disabled: new Arrows("disabled"),
    first: new Arrows("first"),
    incoming: new Arrows("incoming"),
    outgoing: new Arrows("outgoing"),
    taken: new Arrows("taken"),
  };
  private readonly boxLayer = svg("g");
  private readonly world = svg(
    "g",
    {},
    Object.values(this.arrows).map((arrows) => arrows.element),
    this.boxLayer,
  );
  readonly element = html(
    "div",
    {
      class: "graph",
      tabindex: 0,
      role: "application",
      "aria-label": "State graph. Arrows choose a state, Enter plays or opens it, F frames all, plus and minus zoom.",
    },
    svg("svg", {}, this.world),
  );
  private diagram: Diagram | undefined;
  private elements = new Map<Box, SVGGElement>();
  private chosen: Box | Arrow | undefined;
  private lit: Box[] = [];
  /** The point in the middle of the view. */
  private readonly camera = { x: 0, y: 0, scale: 1 };

  constructor(private readonly listener: Listener) {
    onGestures(this.element, {
      drag: (dx, dy) => this.look(this.camera.x - dx / this.camera.scale, this.camera.y - dy / this.camera.scale),
      zoom: (factor, event) => this.zoom(factor, this.pointOf(event)),
      click: (event) =>
        listener.choose(
          this.boxAt(event) ?? arrowAt(this.diagram?.arrows ?? [], this.pointOf(event), 8 / this.camera.scale),
        ),
    });
    const open = (box: Box | undefined) => box && listener.open(box);
    this.element.ondblclick = (event) => open(this.boxAt(event));
    onKeys(this.element, {
      ArrowLeft: () => this.step(-1, 0),
      ArrowRight: () => this.step(1, 0),
      ArrowUp: () => this.step(0, -1),
      ArrowDown: () => this.step(0, 1),
      Enter: () => open(this.chosenBox),
      Escape: () => listener.choose(undefined),
      f: () => this.frameAll(),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
    });
    new ResizeObserver(() => this.look(this.camera.x, this.camera.y)).observe(this.element);
  }

  show(diagram: Diagram, keepsCamera: boolean): void {
    this.diagram = diagram;
    this.lit = [];
    this.elements = new Map(diagram.boxes.map((box) => [box, drawBox(box)]));
    fill(this.boxLayer, [...this.elements.values()]);
    const isDisabled = ({ transitions }: Arrow) => transitions.length > 0 && transitions.every((own) => own.disabled);
    this.arrows.all.show(diagram.arrows.filter((arrow) => !isDisabled(arrow)));
    this.arrows.disabled.show(diagram.arrows.filter(isDisabled));
    this.arrows.first.show(diagram.arrows.filter((arrow) => arrow.transitions.length === 0));
    this.element.classList.toggle("crowded", diagram.arrows.length > 80);
    this.choose(undefined);
    if (keepsCamera) return;
    this.frameAll();
    const start = diagram.boxes.find((box) => box.isDefault) ?? diagram.boxes[0]!;
    if (this.camera.scale < leastReadable) this.centre(start, readableScale);
  }

  choose(chosen: Box | Arrow | undefined): void {
    this.elements.get(this.chosenBox!)?.classList.remove("chosen");
    this.chosen = chosen;
    this.elements.get(this.chosenBox!)?.classList.add("chosen");
    setAttributes(this.element, { "aria-activedescendant": this.elements.get(this.chosenBox!)?.id });
    this.emphasise();
  }

  light({ current, next }: Frame_Layer): void {
    const playing = [current, next].filter((own): own is Frame_Playing => own !== undefined);
    const boxes = playing.map(({ state }) => this.diagram!.boxOfState(state));
    if (boxes[0] !== this.lit[0] || boxes[1] !== this.lit[1]) {
      for (const box of this.lit) this.elements.get(box)?.classList.remove("current", "next");
      boxes.forEach((box, i) => this.elements.get(box)?.classList.add(i === 0 ? "current" : "next"));
      this.lit = boxes;
      this.emphasise();
    }
    playing.forEach(({ normalizedTime: time }, i) =>
      this.elements
        .get(boxes[i]!)
        ?.lastElementChild!.setAttribute("width", String((width - 16) * (time - Math.floor(time)))),
    );
  }

  /** Moves only if it is out of view, or too small to read. */
  reveal(box: Box, keepsScale = false): void {
    const scale = Math.max(this.camera.scale, keepsScale ? 0 : leastReadable);
    const reach = (side: number, own: number) => Math.max(0, side / 2 / scale - own / 2 - 12);
    const [dx, dy] = [reach(this.element.clientWidth, width), reach(this.element.clientHeight, height)];
    const isInView = Math.abs(box.x - this.camera.x) <= dx && Math.abs(box.y - this.camera.y) <= dy;
    if (!isInView || scale !== this.camera.scale) this.centre(box, scale);
  }

  frameAll(): void {
    const { left, right, top, bottom } = this.bounds();
    const scale = Math.min(1, this.element.clientWidth / (right - left), this.element.clientHeight / (bottom - top));
    this.look((left + right) / 2, (top + bottom) / 2, scale || 1);
  }

  /** As nearly as it can without showing what lies beyond the diagram. */
  private centre({ x, y }: Box, scale: number): void {
    const { left, right, top, bottom } = this.bounds();
    const within = (value: number, low: number, high: number, side: number) =>
      high - low < side / scale ? (low + high) / 2 : clamp(value, low + side / scale / 2, high - side / scale / 2);
    this.look(
      within(x, left, right, this.element.clientWidth),
      within(y, top, bottom, this.element.clientHeight),
      scale,
    );
  }

  private bounds() {
    const along = (axis: "x" | "y", pick: (a: number, b: number) => number) =>
      (this.diagram?.boxes.map((box) => box[axis]) ?? [0]).reduce((a, b) => pick(a, b));
    return {
      left: along("x", Math.min) - 0.7 * width,
      right: along("x", Math.max) + 0.7 * width,
      top: along("y", Math.min) - 1.5 * height,
      bottom: along("y", Math.max) + 1.5 * height,
    };
  }

  private get chosenBox(): Box | undefined {
    return this.chosen && "kind" in this.chosen ? this.chosen : undefined;
  }

  /** In a crowd, only the arrows of one state can be followed by eye. */
  private emphasise(): void {
    const arrows = this.diagram?.arrows ?? [];
    const subject = this.chosen ?? this.lit[0];
    this.arrows.outgoing.show(arrows.filter((arrow) => arrow === subject || arrow.from === subject));
    this.arrows.incoming.show(arrows.filter((arrow) => arrow.to === this.chosen));
    const into = arrows.filter((arrow) => arrow.to === this.lit[1]);
    const direct = into.filter((arrow) => arrow.from === this.lit[0]);
    this.arrows.taken.show(direct.length > 0 ? direct : into.filter((arrow) => arrow.from.kind === "any"));
  }

  private look(x: number, y: number, scale = this.camera.scale): void {
    Object.assign(this.camera, { x, y, scale });
    const { clientWidth, clientHeight } = this.element;
    this.world.setAttribute(
      "transform",
      `translate(${clientWidth / 2} ${clientHeight / 2}) scale(${scale}) translate(${-x} ${-y})`,
    );
    this.element.classList.toggle("far", scale < 0.3);
  }

  private zoom(factor: number, about: { x: number; y: number } = this.camera): void {
    const { x, y, scale } = this.camera;
    const next = clamp(scale * factor, 0.01, 2.5);
    this.look(about.x + ((x - about.x) * scale) / next, about.y + ((y - about.y) * scale) / next, next);
  }

  private pointOf({ clientX, clientY }: MouseEvent) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.world.getScreenCTM()!.inverse());
  }

  private boxAt(event: MouseEvent): Box | undefined {
    const { x, y } = this.pointOf(event);
    return this.diagram?.boxes.findLast((box) => Math.abs(box.x - x) < width / 2 && Math.abs(box.y - y) < height / 2);
  }

  /** To the nearest box in a direction, favouring those in line. */
  private step(dx: number, dy: number): void {
    const boxes = this.diagram?.boxes ?? [];
    const from = this.chosenBox;
    const cost = ({ x, y }: Box) => {
      const [along, across] = [(x - from!.x) * dx + (y - from!.y) * dy, (x - from!.x) * dy + (y - from!.y) * dx];
      return along > 0 ? along + 3 * Math.abs(across) : Infinity;
    };
    const box = from
      ? boxes.reduce((best, other) => (cost(other) < cost(best) ? other : best), from)
      : (this.lit[0] ?? boxes[0]);
    if (!box) return;
    this.listener.choose(box);
    this.reveal(box);
  }
}

function drawBox({ kind, index, name, isDefault, x, y }: Box): SVGGElement {
  const letters = [...name];
  const shown = letters.length > 22 ? `${letters.slice(0, 10).join("")}…${letters.slice(-11).join("")}` : name;
  const [w, h] = [width / 2, height / 2];
  return svg(
    "g",
    {
      class: `box ${kind}${isDefault ? " default" : ""}`,
      id: `${kind}${index}`,
      role: "img",
      transform: `translate(${x} ${y})`,
    },
    svg("title", {}, name),
    kind === "machine" || kind === "up"
      ? svg("path", { class: "shape", d: `M${-w} 0l14 ${-h}H${w - 14}l14 ${h}l-14 ${h}H${14 - w}Z` })
      : svg("rect", { class: "shape", x: -w, y: -h, width, height, rx: kind === "state" ? 6 : h }),
    svg("text", {}, shown),
    svg("rect", { class: "progress", x: 8 - w, y: h - 8, height: 4, rx: 2 }),
  );
}
