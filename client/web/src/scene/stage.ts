import * as three from "three";

import { div, fill, html, notice, oncePerFrame, onGestures, onKeys, span, toggle } from "../widgets/dom";
import { clamp } from "../widgets/numbers";
import { backdrop, type Orbit, type Pane } from "./pane";

// A browser allows only a few of these, so views take turns.
let shared: three.WebGLRenderer | undefined;

function sharedRenderer(): three.WebGLRenderer {
  shared ??= new three.WebGLRenderer({ antialias: true });
  shared.shadowMap.enabled = true;
  shared.setScissorTest(true);
  shared.setClearColor(backdrop);
  return shared;
}

/** Panes side by side, seen from one angle. */
export class Stage {
  private readonly canvas = html("div", {
    class: "canvas",
    tabindex: 0,
    role: "application",
    "aria-label": "3D view. Arrows turn it; plus and minus zoom.",
  });
  private readonly labels = div("labels");
  private readonly switches = div(
    "switches",
    toggle("Skin", true, (isOn) => this.showParts({ skin: isOn })),
    toggle("Bones", false, (isOn) => this.showParts({ bones: isOn })),
  );
  readonly element = div("stage", this.canvas, this.labels, this.switches);
  readonly redraw = oncePerFrame(() => this.draw());
  panes: Pane[] = [];
  private readonly orbit: Orbit = new three.Spherical(2.7, 1.35, 0.6);
  private readonly parts = { skin: true, bones: false };
  private renderer: three.WebGLRenderer | undefined;

  constructor() {
    const turn = (dx: number, dy: number) => {
      this.orbit.theta -= dx / 150;
      this.orbit.phi = clamp(this.orbit.phi - dy / 150, 0.05, 3);
      this.redraw();
    };
    const zoom = (factor: number) => {
      this.orbit.radius = clamp(this.orbit.radius / factor, 0.3, 40);
      this.redraw();
    };
    onGestures(this.canvas, { drag: turn, zoom });
    onKeys(this.canvas, {
      ArrowLeft: () => turn(20, 0),
      ArrowRight: () => turn(-20, 0),
      ArrowUp: () => turn(0, 20),
      ArrowDown: () => turn(0, -20),
      "+": () => zoom(1.2),
      "=": () => zoom(1.2),
      "-": () => zoom(1 / 1.2),
    });
    new ResizeObserver(this.redraw).observe(this.canvas);
  }

  show(panes: Pane[]): void {
    for (const pane of this.panes) pane.dispose();
    this.panes = panes;
    fill(
      this.labels,
      panes.map((pane) => span("", pane.label)),
    );
    this.switches.hidden = !panes.some((pane) => pane.figure.hasSkin);
    if (panes.length === 0) return void this.canvas.replaceChildren();
    try {
      this.renderer = sharedRenderer();
      fill(this.canvas, this.renderer.domElement);
    } catch {
      fill(this.canvas, notice("No 3D view", "This browser has no WebGL 2."));
    }
    this.showParts({});
  }

  private showParts(change: Partial<typeof this.parts>): void {
    Object.assign(this.parts, change);
    for (const { figure } of this.panes) figure.showParts(this.parts.skin, this.parts.bones || !this.parts.skin);
    this.redraw();
  }

  private draw(): void {
    const { renderer, panes } = this;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!renderer || panes.length === 0 || height === 0) return;
    if (!renderer.getSize(new three.Vector2()).equals(new three.Vector2(width, height)))
      renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    const share = width / panes.length;
    panes.forEach((pane, i) => {
      renderer.setViewport(i * share, 0, share, height);
      renderer.setScissor(i * share, 0, share, height);
      pane.render(renderer, this.orbit, share / height);
    });
  }
}
