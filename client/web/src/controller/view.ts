import { getFigure, play } from "../daemon/calls";
import { Exchange } from "../daemon/exchange";
import { Figure } from "../scene/figure";
import { Pane } from "../scene/pane";
import { Stage } from "../scene/stage";
import type { Frame, Graph, Outline } from "../sinew/v1/playback_pb";
import { type Diagnostic, Severity } from "../sinew/v1/types_pb";
import type { View } from "../view";
import { showDiagnostic } from "../widgets/diagnostics";
import { button, div, fill, html, notice, onKeys, setText, span, toggle, wantsMotion } from "../widgets/dom";
import { Transport } from "../widgets/transport";
import { type Command, Controls } from "./controls";
import { describeState, showTransitions, transitionsOfState } from "./details";
import { type Arrow, type Box, Diagram, trail } from "./diagram";
import { Finder } from "./finder";
import { GraphView } from "./graph_view";
import { Shares } from "./shares";

const oneFrame = 1 / 60;
const longestLog = 50;

/** A controller's graph, played by the daemon. */
export class ControllerView implements View {
  readonly element = div("view", notice("Loading…"));
  private readonly exchange = new Exchange({
    send: (opens, seconds) => this.send(opens, seconds),
    fail: (message) => fill(this.element, notice("This cannot be played", message)),
  });
  private readonly transport = new Transport(this.exchange);
  private readonly controls = new Controls({
    command: (own) => this.command(own),
    chooseLayer: (layer) => this.goTo(layer),
  });
  private readonly graphView = new GraphView({
    choose: (chosen) => this.choose(chosen),
    open: (box) => this.open(box),
  });
  private readonly finder = new Finder((state) => this.find(state));
  private readonly stage = new Stage();
  private readonly shares: Shares;
  private readonly crumbs = html("nav", { class: "crumbs", "aria-label": "Machines" });
  private readonly clock = span("figure");
  private readonly details = div("details");
  private readonly faults = div("faults");
  private readonly log = html("ol", { class: "log", "aria-label": "What happened" });
  private readonly layout: HTMLElement;

  private outline: Outline | undefined;
  private frame: Frame | undefined;
  private diagram: Diagram | undefined;
  private layer = 0;
  private chosen: Box | Arrow | undefined;
  private heading: number | undefined; // The state that the layer is in, or on its way to.
  private follows = true;
  private commands: Command[] = [];
  private step: number | undefined; // The length of an update that is due although it is paused.

  constructor(
    private readonly source: string,
    openClip: (name: string) => void,
  ) {
    this.shares = new Shares(openClip);
    const bar = div(
      "bar",
      this.transport.controls,
      button("Step", () => ((this.step = oneFrame), this.transport.toggle(false))),
      button("Restart", () => this.exchange.reopen()),
      this.clock,
      span("spring"),
      toggle("Follow", true, (isOn) => (this.follows = isOn)),
      button("Frame all", () => this.graphView.frameAll()),
      this.finder.element,
    );
    this.layout = div(
      "controller",
      bar,
      this.controls.element,
      div("middle", this.graphView.element, this.crumbs),
      div("side", this.stage.element, this.faults, this.details, this.log),
    );
    onKeys(this.element, { " ": () => this.transport.toggle() });
    this.exchange.poke();
  }

  refresh(): void {
    this.exchange.poke();
  }

  close(): void {
    this.exchange.close();
    this.stage.show([]);
  }

  private get graph(): Graph {
    return this.outline!.graph!;
  }

  /** The state that the side panel is about. */
  private get subject(): number | undefined {
    if (!this.chosen) return this.heading;
    return "kind" in this.chosen && this.chosen.kind === "state" ? this.chosen.index : undefined;
  }

  private command(command: Command): void {
    this.commands.push(command);
    this.exchange.poke();
  }

  private async send(opens: boolean, elapsed: number): Promise<void> {
    const seconds = this.step ?? elapsed;
    const updates = Number(opens || this.step !== undefined || this.exchange.isPlaying || this.heading === undefined);
    this.step = undefined;
    const { subject } = this;
    const { outline, frame, diagnostics } = await play({
      open: opens ? { controller: this.source, withGraph: true } : undefined,
      commands: this.commands.splice(0),
      updates,
      seconds,
      withPose: !this.stage.element.hidden,
      motionOf: subject === undefined ? undefined : { layer: this.layer, state: subject },
    });
    if (!this.exchange.isOpen) return;
    if (opens) this.log.replaceChildren();
    if (outline) this.takeOutline(outline);
    if (outline || diagnostics.length > 0) this.showFaults(diagnostics, frame !== undefined);
    if (frame) this.takeFrame(frame);
    if (outline || subject !== this.subject) this.exchange.poke();
  }

  private showFaults(diagnostics: Diagnostic[], isPlayable: boolean): void {
    const isStale = diagnostics.some(({ severity, file }) => severity === Severity.ERROR && file !== "");
    fill(
      this.faults,
      isStale ? div("diagnostic warning", "Playing the last version that worked.") : diagnostics.map(showDiagnostic),
    );
    if (isPlayable) return;
    fill(this.element, notice("This cannot be played", diagnostics[0]?.message));
    this.transport.toggle(false);
  }

  /** Keeps the user's place by names, since a rebuilt controller has new numbers. */
  private takeOutline(outline: Outline): void {
    const [old, { diagram, subject }] = [this.outline, this];
    const pathOf = (graph: Graph, machine: number) =>
      JSON.stringify(trail(graph, machine).map((i) => graph.machines[i]!.name));
    this.outline = this.finder.outline = outline;
    this.heading = this.frame = undefined;
    if (outline.layers.length === 0) return void fill(this.element, notice("This controller has no layers"));
    if (!this.layout.isConnected) {
      fill(this.element, this.layout);
      this.transport.toggle(wantsMotion());
    }
    this.controls.build(outline);
    this.finder.search();
    void this.loadFigure(outline);
    const layer = Math.max(0, outline.layers.indexOf(old?.layers[this.layer] ?? ""));
    const path = diagram && pathOf(diagram.graph, diagram.machine);
    const machine = this.graph.machines.findIndex((_, i) => pathOf(this.graph, i) === path);
    const isKept = machine >= 0 && trail(this.graph, machine)[0] === this.graph.layers[layer]!.machine;
    const name = this.chosen && old?.graph!.states[subject ?? -1]?.name;
    this.goTo(layer, isKept ? machine : undefined, isKept);
    if (name) this.choose(this.diagram!.boxes.find((box) => box.kind === "state" && box.name === name));
  }

  private async loadFigure(outline: Outline): Promise<void> {
    this.stage.element.hidden = outline.model === "";
    if (this.stage.element.hidden) return this.stage.show([]);
    const figure = await Figure.load(outline, await getFigure({ model: outline.model }).catch(() => undefined));
    if (outline !== this.outline || !this.exchange.isOpen) return figure.dispose();
    this.stage.show([new Pane(outline.model, figure)]);
    this.exchange.poke();
  }

  private takeFrame(frame: Frame): void {
    const layer = frame.layers[this.layer];
    if (!layer) return;
    this.frame = frame;
    const heading = (layer.next ?? layer.current)?.state;
    if (heading !== this.heading) {
      const wasPlaying = this.heading !== undefined;
      this.heading = heading;
      if (this.follows && wasPlaying && !this.chosen && heading !== undefined)
        this.graphView.reveal(this.showState(heading), true);
      if (!this.chosen) this.showDetails();
    }
    this.graphView.light(layer);
    this.controls.update(frame, this.layer);
    this.shares.update(this.outline!, frame);
    setText(this.clock, `${frame.time.toFixed(2)} s`);
    for (const { time, text } of frame.happenings)
      this.log.prepend(html("li", {}, span("faint", `${time.toFixed(2)} `), text));
    while (this.log.childElementCount > longestLog) this.log.lastChild!.remove();
    this.stage.panes[0]?.figure.pose(frame);
    this.stage.redraw();
  }

  private goTo(layer: number, machine = this.graph.layers[layer]!.machine, keepsCamera = false): void {
    if (layer !== this.layer) this.heading = undefined;
    this.layer = layer;
    this.diagram = new Diagram(this.graph, machine);
    this.graphView.show(this.diagram, keepsCamera);
    fill(
      this.crumbs,
      trail(this.graph, machine).map((i, depth) =>
        button(depth === 0 ? this.outline!.layers[layer]! : this.graph.machines[i]!.name, () => this.goTo(layer, i)),
      ),
    );
    this.choose(undefined);
    if (this.frame) this.graphView.light(this.frame.layers[layer]!);
  }

  private showState(state: number, layer = this.layer): Box {
    const { machine } = this.graph.states[state]!;
    if (machine !== this.diagram!.machine || layer !== this.layer) this.goTo(layer, machine);
    return this.diagram!.boxOfState(state);
  }

  private find(state: number): void {
    const box = this.showState(state, this.outline!.states[state]!.layer);
    this.graphView.reveal(box);
    this.choose(box);
  }

  private choose(chosen: Box | Arrow | undefined): void {
    this.chosen = chosen;
    this.graphView.choose(chosen);
    this.showDetails();
    this.exchange.poke();
  }

  private open({ kind, index }: Box): void {
    if (kind === "machine" || kind === "up") this.goTo(this.layer, index);
    if (kind === "state") this.jumpTo(index);
  }

  private jumpTo(index: number): void {
    if (!this.exchange.isPlaying) this.step = 0;
    this.command({ kind: { case: "play", value: { index } } });
  }

  private showDetails(): void {
    const { graph, subject, chosen } = this;
    if (subject !== undefined) {
      fill(
        this.details,
        div(
          "title",
          html("h2", {}, graph.states[subject]!.name),
          chosen && button("Go here", () => this.jumpTo(subject)),
        ),
        describeState(graph, subject),
        this.shares.element,
        showTransitions(graph, transitionsOfState(graph, subject)),
      );
    } else {
      const arrows = this.diagram!.arrows.filter((arrow) => arrow === chosen || arrow.from === chosen);
      fill(
        this.details,
        chosen && "name" in chosen && html("h2", {}, chosen.name),
        chosen &&
          showTransitions(
            graph,
            arrows.flatMap((arrow) => arrow.transitions),
          ),
      );
    }
  }
}
