import type { Exchange } from "../daemon/exchange";
import { button, html } from "./dom";

/** Play, pause and speed. */
export class Transport {
  private readonly playButton = button("", () => this.toggle(), { class: "primary", title: "Space" });
  private readonly speed = html(
    "select",
    { "aria-label": "Playback speed" },
    [0.1, 0.25, 0.5, 1, 2].map((speed) => html("option", { value: speed, selected: speed === 1 }, `${speed}×`)),
  );
  readonly controls = [this.playButton, this.speed];

  constructor(private readonly exchange: Exchange) {
    this.speed.onchange = () => (exchange.speed = Number(this.speed.value));
    this.label();
  }

  toggle(isPlaying = !this.exchange.isPlaying): void {
    this.exchange.isPlaying = isPlaying;
    this.label();
    this.exchange.poke();
  }

  private label(): void {
    this.playButton.textContent = this.exchange.isPlaying ? "Pause" : "Play";
  }
}
