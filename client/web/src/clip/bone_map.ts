import type { Sheet, Sheet_Bone } from "../sinew/inspector/preview_pb";
import { div, fill, html, span } from "../widgets/dom";
import { List } from "../widgets/list";

const colours = { doubtful: 0xf0a93b, chosen: 0x5ab0ff };

/** Which of the source's joints plays each human bone, and why. Doubtful choices come first. */
export class BoneMap {
  readonly element = div("bones");
  private readonly reason = html("p", { class: "reason", "aria-live": "polite" });
  private readonly list = new List<Sheet_Bone>({
    label: "Bone map",
    rowHeight: 22,
    draw: ({ name, joint, doubtful }) => [
      span(doubtful ? "sign doubtful" : "sign", doubtful && "?"),
      span("name", name),
      span(doubtful ? "name doubtful" : "name faint", this.joints[joint ?? -1] ?? "not mapped"),
    ],
    choose: ({ reason }) => {
      this.reason.textContent = reason || "No joint plays this bone.";
      this.markJoints();
    },
  });
  private joints: string[] = [];

  constructor(private readonly mark: (colours: Map<number, number>) => void) {}

  show({ bones, notHumanoid, source }: Sheet): void {
    this.element.hidden = !source;
    this.joints = source?.outline!.joints.map(({ name }) => name.slice(name.lastIndexOf(":") + 1)) ?? [];
    const rank = ({ doubtful, joint }: Sheet_Bone) => (doubtful ? 0 : joint === undefined ? 2 : 1);
    const [doubtful, sure] = [0, 1].map((wanted) => bones.filter((bone) => rank(bone) === wanted).length) as [
      number,
      number,
    ];
    fill(
      this.element,
      html("h3", {}, "Bone map"),
      bones.length === 0
        ? html("p", { class: "faint" }, `Not a humanoid: ${notHumanoid}`)
        : [
            div("faint", `${sure + doubtful} mapped`, doubtful > 0 && span("doubtful", ` · ${doubtful} doubtful`)),
            this.list.element,
            this.reason,
          ],
    );
    this.reason.textContent =
      doubtful > 0 ? "A doubtful joint was chosen by its place alone. The `bones` option overrules it." : "";
    this.list.chosen = undefined;
    this.list.show(bones.toSorted((a, b) => rank(a) - rank(b)));
    this.markJoints();
  }

  private markJoints(): void {
    const marks = new Map(
      this.list.items.filter((bone) => bone.doubtful).map(({ joint }) => [joint!, colours.doubtful]),
    );
    if (this.list.chosen?.joint !== undefined) marks.set(this.list.chosen.joint, colours.chosen);
    this.mark(marks);
  }
}
