import type { MessageInitShape } from "@bufbuild/protobuf";

import { preview } from "../daemon/calls";
import { Exchange } from "../daemon/exchange";
import { Figure } from "../scene/figure";
import { Pane } from "../scene/pane";
import { Stage } from "../scene/stage";
import type { Performer, PreviewRequest_OpenSchema, Sheet } from "../sinew/inspector/preview_pb";
import type { View } from "../view";
import { showDiagnostic } from "../widgets/diagnostics";
import { div, fill, notice, onKeys } from "../widgets/dom";
import { clamp } from "../widgets/numbers";
import { Transport } from "../widgets/transport";
import { BoneMap } from "./bone_map";
import { Timeline } from "./timeline";

export type ClipChoice = MessageInitShape<typeof PreviewRequest_OpenSchema>;

async function paneOf(label: string, performer: Performer | undefined): Promise<Pane | undefined> {
  if (!performer?.outline?.joints.length) return undefined;
  return new Pane(label, await Figure.load(performer.outline, performer.figure), performer.path);
}

/** A clip's source beside its result, with its keys and its bone map. */
export class ClipView implements View {
  readonly element = div("view", notice("Loading…"));
  private readonly exchange = new Exchange({
    send: (opens, seconds) => this.send(opens, seconds),
    fail: (message) => fill(this.element, notice("This cannot be shown", message)),
  });
  private readonly transport = new Transport(this.exchange);
  private readonly stage = new Stage();
  private readonly timeline = new Timeline(this.transport.controls, (time) => {
    this.time = clamp(time, 0, this.duration);
    this.timeline.showTime(this.time);
    this.transport.toggle(false);
  });
  private readonly bones = new BoneMap((colours) => {
    this.sides[0]?.figure.mark(colours);
    this.stage.redraw();
  });
  private readonly faults = div("faults");
  private readonly layout = div("clip", this.faults, this.stage.element, this.bones.element, this.timeline.element);
  private sides: (Pane | undefined)[] = [];
  private duration = 0;
  private time = 0;

  constructor(private readonly choice: () => ClipChoice) {
    onKeys(this.element, { " ": () => this.transport.toggle() });
    this.exchange.poke();
  }

  refresh(hasSourceChanged: boolean): void {
    if (hasSourceChanged) this.exchange.reopen();
  }

  close(): void {
    this.exchange.close();
    this.stage.show([]);
  }

  private async send(opens: boolean, seconds: number): Promise<void> {
    if (seconds > 0) this.time = (this.time + seconds) % this.duration || 0;
    const { sheet, source, result } = await preview({ open: opens ? this.choice() : undefined, time: this.time });
    if (sheet) await this.takeSheet(sheet);
    [source, result].forEach((frame, i) => frame && this.sides[i]?.figure.pose(frame));
    this.timeline.showTime(this.time);
    this.stage.redraw();
  }

  private async takeSheet(sheet: Sheet): Promise<void> {
    const model = sheet.result?.outline?.model ?? "";
    const isOnOther = model !== "" && model !== sheet.source?.outline?.model && !model.startsWith("output:");
    this.sides = await Promise.all([
      paneOf("Source", sheet.source),
      paneOf(isOnOther ? `Result on ${model}` : "Result", sheet.result),
    ]);
    if (!this.exchange.isOpen) return;
    this.duration = sheet.duration;
    this.time = Math.min(this.time, sheet.duration);
    if (!sheet.source && !sheet.result) {
      this.exchange.isPlaying = false;
      return void fill(this.element, notice("This cannot be shown", sheet.diagnostics[0]?.message));
    }
    if (!this.layout.isConnected) fill(this.element, this.layout);
    fill(this.faults, sheet.diagnostics.map(showDiagnostic));
    this.stage.show(this.sides.filter((pane) => pane !== undefined));
    this.layout.classList.toggle("flat", this.stage.panes.length === 0);
    this.bones.show(sheet);
    this.timeline.show(sheet);
    this.transport.toggle(this.exchange.isPlaying && sheet.duration > 0);
  }
}
