// The settings of what is chosen in the graph.
import { type Graph, Graph_End_Kind as End, type Graph_Transition } from "../sinew/v1/playback_pb";
import { type Child, div, html, span } from "../widgets/dom";
import { brief } from "../widgets/numbers";
import { nameOfEnd, trail } from "./diagram";

const mostTransitions = 200;

function showTransition(graph: Graph, transition: Graph_Transition): HTMLElement {
  const { from, to, conditions, exitTime, duration, fixedDuration, disabled, origin } = transition;
  const timing = [
    exitTime !== undefined && `exit time ${brief(exitTime)}`,
    duration > 0 && `fades in ${fixedDuration ? `${brief(duration)} s` : `${brief(100 * duration)}%`}`,
    disabled && "muted",
    origin,
  ];
  return div(
    "transition",
    div("", `${nameOfEnd(graph, from!)} → `, html("b", {}, nameOfEnd(graph, to!))),
    conditions !== "" && html("code", {}, conditions),
    div("faint", timing.filter(Boolean).join(" · ")),
  );
}

export function showTransitions(graph: Graph, transitions: Graph_Transition[]): Child[] {
  const more = transitions.length - mostTransitions;
  return [
    html("h3", {}, "Transitions"),
    transitions.length === 0 && span("faint", "None"),
    ...transitions.slice(0, mostTransitions).map((transition) => showTransition(graph, transition)),
    more > 0 && span("faint", `and ${more} more`),
  ];
}

/** In the order in which they are tried. */
export function transitionsOfState(graph: Graph, state: number): Graph_Transition[] {
  const [root] = trail(graph, graph.states[state]!.machine);
  return graph.transitions.filter(({ from }) =>
    from!.kind === End.STATE ? from!.index === state : from!.kind === End.ANY_STATE && from!.index === root,
  );
}

export function describeState(graph: Graph, index: number): HTMLElement {
  const { speed, writesDefaults, origin } = graph.states[index]!;
  return div(
    "faint",
    [`Speed ${brief(speed)}`, `Write Defaults ${writesDefaults ? "on" : "off"}`, origin].filter(Boolean).join(" · "),
  );
}
