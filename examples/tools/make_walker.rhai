// Prints one stride of a walking figure as BVH, in centimetres, facing +Z:
//     sinew run examples/tools/make_walker.rhai > examples/mocap/walker.bvh
const FRAMES = 32;
const RATE = 30;
const STRIDE = 132.0;

// `angles` gives a joint's rotation about Z, X and Y, in degrees, at a phase from 0 to 2 pi.
fn joint(name, offset, angles, children) { #{ name: name, offset: offset, angles: angles, children: children } }
fn still(phase) { [0.0, 0.0, 0.0] }
fn tip(offset) { [#{ offset: offset }] }

// `side` is 1 on the left and -1 on the right, half a stride later.
fn leg(prefix, side) {
    let lag = (1.0 - side) * PI() / 2.0;
    let hip = |p| -8.0 - 22.0 * cos(p + lag);
    let knee = |p| 6.0 + 54.0 * max(0.0, cos(p + lag - 4.45)) ** 2 + 10.0 * max(0.0, sin(p + lag)) ** 2;
    let ankle = |p| 2.0 - 12.0 * sin(p + lag - 0.6);
    let toes = joint(prefix + "Toes", [0.0, -6.0, 13.0], still, tip([0.0, 0.0, 6.0]));
    let foot = joint(prefix + "Foot", [0.0, -42.0, 0.0], |p| [0.0, ankle.call(p), 0.0], [toes]);
    let shin = joint(prefix + "LowerLeg", [0.0, -42.0, 0.0], |p| [0.0, knee.call(p), 0.0], [foot]);
    joint(prefix + "UpperLeg", [9.0 * side, -5.0, 0.0], |p| [0.0, hip.call(p), 0.0], [shin])
}

fn arm(prefix, side) {
    let hand = joint(prefix + "Hand", [25.0 * side, 0.0, 0.0], still, tip([16.0 * side, 0.0, 0.0]));
    let forearm = joint(prefix + "LowerArm", [28.0 * side, 0.0, 0.0], |p| [0.0, 0.0, 10.0 * cos(p) - 22.0 * side], [hand]);
    let upper = joint(prefix + "UpperArm", [13.0 * side, 0.0, 0.0], |p| [-78.0 * side, 0.0, 20.0 * cos(p)], [forearm]);
    joint(prefix + "Shoulder", [4.0 * side, 17.0, 0.0], still, [upper])
}

fn figure() {
    let head = joint("Head", [0.0, 10.0, 0.0], |p| [0.0, 0.0, -3.0 * cos(p)], tip([0.0, 20.0, 0.0]));
    let neck = joint("Neck", [0.0, 23.0, 0.0], still, [head]);
    let chest = joint("Chest", [0.0, 16.0, 0.0], |p| [0.0, 1.0, 4.0 * cos(p)], [neck, arm("Left", 1.0), arm("Right", -1.0)]);
    let spine = joint("Spine", [0.0, 10.0, 0.0], |p| [-2.0 * sin(p), 2.0, 4.0 * cos(p)], [chest]);
    joint("Hips", [0.0, 0.0, 0.0], |p| [2.0 * sin(p), 0.0, -5.0 * cos(p)], [spine, leg("Left", 1.0), leg("Right", -1.0)])
}

fn numbers(values) { values.reduce(|text, x| `${text} ${(x * 1000.0).round() / 1000.0}`, "").sub_string(1) }

fn print_hierarchy(node, indent) {
    let is_root = indent == "";
    print(indent + if node.name == () { "End Site" } else if is_root { `ROOT ${node.name}` } else { `JOINT ${node.name}` });
    print(`${indent}{`);
    print(`${indent}  OFFSET ${numbers(node.offset)}`);
    if node.name != () {
        print(`${indent}  CHANNELS ${if is_root { "6 Xposition Yposition Zposition" } else { "3" }} Zrotation Xrotation Yrotation`);
        for child in node.children { print_hierarchy(child, indent + "  "); }
    }
    print(`${indent}}`);
}

fn rotations(node, phase) {
    if node.name == () { return []; }
    node.children.reduce(|all, child| all + rotations(child, phase), node.angles.call(phase))
}

let root = figure();
print("HIERARCHY");
print_hierarchy(root, "");
print(`MOTION
Frames: ${FRAMES + 1}
Frame Time: ${(1e7 / RATE).round() / 1e7}`);
for frame in 0..=FRAMES {
    let phase = 2.0 * PI() * frame / FRAMES;
    let position = [1.5 * sin(phase), 93.5 - 2.0 * cos(2.0 * phase), STRIDE * frame / FRAMES];
    print(numbers(position + rotations(root, phase)));
}
