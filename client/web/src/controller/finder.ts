import type { Outline } from "../sinew/v1/playback_pb";
import { div, html, onKeys, span } from "../widgets/dom";
import { List } from "../widgets/list";

/** Finds a state in any layer by a part of its path. */
export class Finder {
  outline: Outline | undefined;
  private readonly input = html("input", { type: "search", placeholder: "Find a state", "aria-label": "Find a state" });
  private readonly list: List<number>;
  readonly element: HTMLElement;

  constructor(go: (state: number) => void) {
    const close = () => {
      this.input.value = "";
      this.search();
    };
    this.list = new List({
      label: "States that match",
      rowHeight: 24,
      choose: go,
      open: close,
      draw: (index) => {
        const { path, layer } = this.outline!.states[index]!;
        return [span("name", path), span("faint", this.outline!.layers[layer])];
      },
    });
    this.element = div("finder", this.input, this.list.element);
    this.input.oninput = () => this.search();
    onKeys(this.input, {
      Enter: () => (this.list.moveTo(0), close()),
      ArrowDown: () => (this.list.element.focus(), this.list.moveTo(0)),
    });
    this.search();
  }

  search(): void {
    const [wanted, states] = [this.input.value.toLowerCase(), this.outline?.states ?? []];
    const found = wanted ? [...states.keys()].filter((i) => states[i]!.path.toLowerCase().includes(wanted)) : [];
    this.list.element.hidden = found.length === 0;
    this.list.show(found.sort((a, b) => states[a]!.path.length - states[b]!.path.length));
  }
}
