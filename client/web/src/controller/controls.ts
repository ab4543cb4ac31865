// The layers and parameters of a playing controller.
import type { MessageInitShape } from "@bufbuild/protobuf";

import { type CommandSchema, type Frame, type Outline, Outline_Parameter_Type as Type } from "../sinew/v1/playback_pb";
import { button, div, fill, html, setAttributes, setText, span } from "../widgets/dom";
import { brief } from "../widgets/numbers";

export type Command = MessageInitShape<typeof CommandSchema>;

interface Listener {
  command(command: Command): void;
  chooseLayer(layer: number): void;
}

/** What is being typed or dragged is left alone. */
function showValue(input: HTMLInputElement, value: number): void {
  if (input !== document.activeElement && input.value !== brief(value)) input.value = brief(value);
}

function numberInput(attributes: Parameters<typeof setAttributes>[1], set: (value: number) => void): HTMLInputElement {
  const input = html("input", attributes);
  input.oninput = () => Number.isFinite(input.valueAsNumber) && set(input.valueAsNumber);
  return input;
}

export class Controls {
  readonly element = div("controls");
  private updates: ((frame: Frame, layer: number) => void)[] = [];

  constructor(private readonly listener: Listener) {}

  build(outline: Outline): void {
    this.updates = [];
    fill(
      this.element,
      html("h3", {}, "Layers"),
      outline.layers.map((_, i) => this.layer(outline, i)),
      html("h3", {}, "Parameters"),
      outline.parameters.map((_, i) => this.parameter(outline, i)),
      outline.parameters.length === 0 && div("faint", "None"),
    );
  }

  update(frame: Frame, layer: number): void {
    for (const update of this.updates) update(frame, layer);
  }

  private layer(outline: Outline, index: number): HTMLElement {
    const name = outline.layers[index]!;
    const { additive, mask } = outline.graph!.layers[index]!;
    const chooser = button(name, () => this.listener.chooseLayer(index), { class: "name", title: name });
    const state = span("faint");
    const weight = numberInput(
      { type: "range", min: 0, max: 1, step: 0.01, "aria-label": `Weight of ${name}` },
      (value) => this.listener.command({ kind: { case: "layerWeight", value: { name, value } } }),
    );
    this.updates.push(({ layers }, shown) => {
      const { current, next, weight: value } = layers[index]!;
      setAttributes(chooser, { "aria-pressed": index === shown });
      setText(state, outline.graph!.states[(next ?? current)?.state ?? -1]?.name ?? "");
      showValue(weight, value);
    });
    // As in Unity, the first layer always has full weight.
    return div(
      "layer",
      chooser,
      state,
      index > 0 && weight,
      additive && span("tag", "additive"),
      mask !== "" && span("tag", `mask ${mask}`),
    );
  }

  private parameter(outline: Outline, index: number): HTMLElement {
    const { name, type, animated } = outline.parameters[index]!;
    const set = (value: number) => this.listener.command({ kind: { case: "parameter", value: { name, value } } });
    const common = { disabled: animated, "aria-label": name, title: animated ? "Clips set this" : undefined };
    const row = (show: (value: number) => void, ...controls: HTMLElement[]) => {
      this.updates.push((frame) => show(frame.parameters[index]!));
      return div("parameter", html("span", { class: "name", title: name }, name), controls);
    };
    if (type === Type.TRIGGER) {
      const fire = button("Fire", () => set(1), { ...common, "aria-label": `Fire ${name}` });
      return row((value) => setAttributes(fire, { "aria-pressed": value !== 0 }), fire);
    }
    if (type === Type.BOOL) {
      const box = html("input", { type: "checkbox", ...common });
      box.onchange = () => set(Number(box.checked));
      return row((value) => (box.checked = value !== 0), box);
    }
    const inputs = [
      numberInput({ type: "number", step: type === Type.INT ? 1 : 0.1, ...common }, (value) =>
        set(type === Type.INT ? Math.round(value) : value),
      ),
    ];
    if (type === Type.FLOAT) {
      const { x, y } = outline.graph!.ranges[index]!;
      const margin = y - x > 1 ? 0.1 * (y - x) : 0; // To get past a threshold.
      const range = { min: x < 0 ? brief(x - margin, 1) : 0, max: brief(y + margin, 1) };
      inputs.push(numberInput({ type: "range", step: 0.01, ...range, ...common }, set));
    }
    return row((value) => inputs.forEach((input) => showValue(input, value)), ...inputs);
  }
}
