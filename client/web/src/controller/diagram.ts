// What one state machine shows: its own nodes, and an arrow for each pair that transitions join.
import { type Graph, type Graph_End, Graph_End_Kind as End, type Graph_Transition } from "../sinew/v1/playback_pb";

export interface Box {
  kind: "state" | "machine" | "any" | "entry" | "exit" | "up";
  /** Of the state or the machine. */
  index: number;
  name: string;
  isDefault: boolean;
  /** Its middle. */
  x: number;
  y: number;
}

export interface Arrow {
  from: Box;
  to: Box;
  /** None from Entry to the default state. */
  transitions: Graph_Transition[];
}

export const boxSize = { width: 200, height: 40 };

export class Diagram {
  readonly arrows: Arrow[] = [];
  readonly boxes: Box[];
  private readonly states = new Map<number, Box>();
  private readonly machines = new Map<number, Box>();
  private readonly fixed: Record<"any" | "entry" | "exit" | "up", Box>;

  constructor(
    readonly graph: Graph,
    readonly machine: number,
  ) {
    const own = graph.machines[machine]!;
    const box = (kind: Box["kind"], index: number, name: string, { x, y } = { x: 0, y: 0 }): Box => ({
      kind,
      index,
      name,
      x,
      y,
      isDefault: kind === "state" && index === own.defaultState,
    });
    graph.states.forEach(
      (state, i) => state.machine === machine && this.states.set(i, box("state", i, state.name, state.position)),
    );
    graph.machines.forEach(
      (child, i) => child.parent === machine && this.machines.set(i, box("machine", i, child.name, child.position)),
    );
    this.fixed = {
      any: box("any", machine, "Any State", own.nodes[0]),
      entry: box("entry", machine, "Entry", own.nodes[1]),
      exit: box("exit", machine, "Exit", own.nodes[2]),
      up: box("up", own.parent ?? machine, `(Up) ${graph.machines[own.parent ?? machine]!.name}`, own.nodes[3]),
    };
    this.addArrows();
    this.moveAnyStateAside();
    this.boxes = [...this.states.values(), ...this.machines.values()];
    const joined = new Set(this.arrows.flatMap(({ from, to }) => [from, to]));
    for (const fixed of Object.values(this.fixed)) {
      if (joined.has(fixed) || fixed.kind === "entry" || (fixed.kind === "up" && own.parent !== undefined))
        this.addClearOfOthers(fixed);
    }
  }

  /** The state itself, or the machine that holds it, or the way up. */
  boxOfState(state: number): Box {
    return this.states.get(state) ?? this.boxOfMachine(this.graph.states[state]!.machine);
  }

  private boxOfMachine(machine: number | undefined): Box {
    if (machine === this.machine) return this.fixed.entry;
    for (; machine !== undefined; machine = this.graph.machines[machine]!.parent) {
      const box = this.machines.get(machine);
      if (box) return box;
    }
    return this.fixed.up;
  }

  private boxOf({ kind, index }: Graph_End, isSource: boolean): Box {
    if (kind === End.STATE) return this.boxOfState(index);
    if (kind === End.ANY_STATE && this.isInLayer(index)) return this.fixed.any;
    if (index === this.machine && (kind === End.EXIT || (kind === End.MACHINE && isSource))) return this.fixed.exit;
    return this.boxOfMachine(index);
  }

  private isInLayer(root: number): boolean {
    return trail(this.graph, this.machine)[0] === root;
  }

  private addArrows(): void {
    const known = new Map<Box, Map<Box, Arrow>>();
    const join = (from: Box, to: Box): Arrow => {
      const targets = known.get(from) ?? known.set(from, new Map()).get(from)!;
      if (!targets.has(to)) targets.set(to, this.arrows[this.arrows.push({ from, to, transitions: [] }) - 1]!);
      return targets.get(to)!;
    };
    const first = this.graph.machines[this.machine]!.defaultState;
    if (first !== undefined) join(this.fixed.entry, this.boxOfState(first));
    for (const transition of this.graph.transitions) {
      const [from, to] = [this.boxOf(transition.from!, true), this.boxOf(transition.to!, false)];
      const isElsewhere = (from === to && from.kind !== "state") || (from.kind === "any" && to.kind === "up");
      if (!isElsewhere) join(from, to).transitions.push(transition);
    }
  }

  /** In line with its destinations, as it is by default, its arrows could not be told apart. */
  private moveAnyStateAside(): void {
    const { any } = this.fixed;
    const targets = this.arrows.filter(({ from }) => from === any).map(({ to }) => to);
    if (targets.filter(({ x }) => x === any.x).length < 2) return;
    any.x -= 2 * boxSize.width;
    any.y = targets.reduce((sum, { y }) => sum + y, 0) / targets.length;
  }

  private addClearOfOthers(box: Box): void {
    const overlaps = (other: Box) =>
      Math.abs(other.x - box.x) < boxSize.width && Math.abs(other.y - box.y) < boxSize.height;
    while (this.boxes.some(overlaps)) box.x -= boxSize.width * 1.25;
    this.boxes.push(box);
  }
}

/** The machines from the layer's root down to this one. */
export function trail(graph: Graph, machine: number): number[] {
  const { parent } = graph.machines[machine]!;
  return parent === undefined ? [machine] : [...trail(graph, parent), machine];
}

export function nameOfEnd(graph: Graph, { kind, index }: Graph_End): string {
  const names: Partial<Record<End, string>> = {
    [End.ANY_STATE]: "Any State",
    [End.ENTRY]: "Entry",
    [End.EXIT]: "Exit",
  };
  return names[kind] ?? (kind === End.STATE ? graph.states : graph.machines)[index]!.name;
}
