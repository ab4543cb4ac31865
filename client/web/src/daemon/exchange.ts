import { wantsMotion } from "../widgets/dom";
import { Refusal } from "./calls";

interface Partner {
  /** Sends the present state and shows the answer. `seconds` is the time to play on. */
  send(opens: boolean, seconds: number): Promise<void>;
  fail(message: string): void;
}

/** Keeps at most one request of a view under way: one a frame while it plays, and one after each change. */
export class Exchange {
  isPlaying = wantsMotion();
  speed = 1;
  private mustOpen = true;
  private isDue = false;
  private isBusy = false;
  private isClosed = false;

  constructor(private readonly partner: Partner) {}

  reopen(): void {
    this.mustOpen = true;
    this.poke();
  }

  poke(): void {
    this.isDue = true;
    if (!this.isBusy) void this.run();
  }

  close(): void {
    this.isClosed = true;
  }

  get isOpen(): boolean {
    return !this.isClosed;
  }

  private async run(): Promise<void> {
    const longestStep = 0.25;
    this.isBusy = true;
    for (let last = performance.now(); !this.isClosed && (this.isDue || this.isPlaying);) {
      const [now, opens] = [performance.now(), this.mustOpen];
      const seconds = this.isPlaying && !opens ? Math.min((now - last) / 1000, longestStep) * this.speed : 0;
      last = now;
      this.isDue = this.mustOpen = false;
      const frame = new Promise(requestAnimationFrame);
      try {
        await this.partner.send(opens, seconds);
      } catch (fault) {
        const wasForgotten = fault instanceof Refusal && fault.needsOpening && !opens;
        this.mustOpen ||= opens || wasForgotten;
        if (wasForgotten) this.isDue = true;
        else {
          // The page as a whole reports a daemon that has gone.
          if (fault instanceof Refusal) this.partner.fail(fault.message);
          else if (!(fault instanceof TypeError)) reportError(fault);
          break;
        }
      }
      await frame;
    }
    this.isBusy = false;
  }
}
