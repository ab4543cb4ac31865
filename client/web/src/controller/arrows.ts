// The geometry of arrows, as SVG paths.
import type { Arrow } from "./diagram";

interface Point {
  x: number;
  y: number;
}

/** A parabola. It lies a little to its right, so that the way back has room, and a long one bows past the boxes between. */
function curveOf({ from, to }: Arrow): [Point, Point, Point] {
  if (from === to)
    return [
      { x: from.x + 50, y: from.y },
      { x: from.x + 70, y: from.y - 66 },
      { x: from.x + 90, y: from.y },
    ];
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const [ux, uy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const beside = ({ x, y }: Point, by: number) => ({ x: x - uy * by, y: y + ux * by });
  const passesOthers = (from.y === to.y && length > 400) || (from.x === to.x && length > 150);
  const bow = passesOthers ? (from.y === to.y ? 62 : 240) : 7;
  return [beside(from, 7), beside({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, bow), beside(to, 7)];
}

function pointOn([a, b, c]: [Point, Point, Point], t: number): Point {
  const mix = (axis: "x" | "y") => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * b[axis] + t ** 2 * c[axis];
  return { x: mix("x"), y: mix("y") };
}

export function linesOf(arrows: Arrow[]): string {
  return arrows
    .map(curveOf)
    .map(([a, b, c]) => `M${a.x} ${a.y}Q${b.x} ${b.y} ${c.x} ${c.y}`)
    .join("");
}

/** As in Unity, an arrow that stands for several transitions has more heads. */
export function headsOf(arrows: Arrow[]): string {
  return arrows
    .flatMap((arrow) => {
      const curve = curveOf(arrow);
      const [{ x, y }, [a, , c]] = [pointOn(curve, 0.5), curve];
      const angle = Math.atan2(c.y - a.y, c.x - a.x);
      const [ux, uy] = [Math.cos(angle), Math.sin(angle)];
      const corner = (along: number, across: number) =>
        `${x + ux * along - uy * across} ${y + uy * along + ux * across}`;
      return (arrow.transitions.length > 1 ? [-9, 0] : [-5]).map(
        (at) => `M${corner(at, -5)}L${corner(at + 10, 0)}L${corner(at, 5)}Z`,
      );
    })
    .join("");
}

export function arrowAt(arrows: Arrow[], { x, y }: Point, reach: number): Arrow | undefined {
  let nearest: Arrow | undefined;
  for (const arrow of arrows) {
    const curve = curveOf(arrow);
    const steps = Math.min(400, 8 + Math.hypot(arrow.to.x - arrow.from.x, arrow.to.y - arrow.from.y) / 4);
    for (let step = 0; step < steps; step++) {
      const point = pointOn(curve, step / steps);
      const distance = Math.hypot(point.x - x, point.y - y);
      if (distance < reach) [nearest, reach] = [arrow, distance];
    }
  }
  return nearest;
}
