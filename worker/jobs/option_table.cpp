#include "worker/jobs/options.hpp"
#include "worker/procedural/effects.hpp"
#include "worker/rig/reduction.hpp"

namespace sinew::jobs {
namespace {

// Choices are in the order of the enumerations that they stand for.
class Table {
 public:
  Table() {
    add_output();
    add_rig();
    add_timing();
    add_root_motion();
    add_additive();
    add_events();
    add_chains();
    add_limbs();
    add_gait();
    add_controller();
  }

  std::vector<OptionInfo> options;

 private:
  OptionInfo& add(Scope scope, std::string_view name, std::string_view placeholder, OptionValue value,
                  std::string_view help) {
    return options.emplace_back(OptionInfo{name, placeholder, scope, std::move(value), help});
  }

  void add_text(Scope scope, std::string_view name, std::string_view placeholder, std::string_view help,
                std::vector<std::string> choices = {}) {
    add(scope, name, placeholder, std::string(), help).choices = std::move(choices);
  }

  void add_number(Scope scope, std::string_view name, std::string_view placeholder, std::pair<double, double> range,
                  std::string_view help, double value = 0) {
    OptionInfo& option = add(scope, name, placeholder, value, help);
    std::tie(option.least, option.most) = range;
  }

  void add_output() {
    add_text(Scope::rule, "format", "FORMAT", "What to write",
             {"humanoid", "generic", "legacy", "glb", "gltf", "tanim", "packed", "unit"});
    add_text(Scope::rule, "clip", "NAME", "Only the clip of this name");
    add(Scope::rule, "clips", "KEY=VALUE,...", Records(),
        "Cut a named clip, such as name=Walk,start=2,end=14,loop=true")
        .singular = "cut";
    add_text(Scope::cut, "take", "NAME", "The take to cut from");
    add_text(Scope::clip, "name", "NAME", "The clip's name");
    add_number(Scope::clip, "tolerance", "DEGREES", {0, 45},
               "Largest error of key reduction, with 4 mm for each degree on positions; 0 keeps every frame",
               rig::Tolerance().degrees);
    add_text(Scope::clip, "interpolation", "KIND", "Between keys", {"step", "linear", "cubic"});
    add_number(Scope::rule, "scale", "FACTOR", {1e-6, 1e6}, "Multiply every length; humanoid clips have none", 1);
    add(Scope::rule, "chunks", "MESH=CHUNK", NameTable(), "Put a unit's mesh in a costume chunk").singular = "chunk";
    add(Scope::rule, "bounds", "X,Y,Z,X,Y,Z", NumberList(), "The two corners of a unit's selection box");
  }

  void add_rig() {
    add_text(Scope::rule, "model", "FILE", "The model that an .anim or .tanim source animates");
    add_text(Scope::rule, "target", "FILE", "Retarget to this model");
    add(Scope::rule, "library", "FILE", TextList(), "Add this file's clips to the model's own");
    add(Scope::clip, "foot_ik", "", false, "When retargeting, put the feet where the source has them");
    add_text(Scope::rule, "up", "AXIS", "The file's up axis", {"auto", "x", "y", "z", "-x", "-y", "-z"});
    add(Scope::rule, "bones", "BONE=JOINT", NameTable(),
        "Choose the joint for a human bone, by name or path; no joint leaves the bone unmapped")
        .singular = "bone";
    add(Scope::rule, "target_bones", "BONE=JOINT", NameTable(), "The same for the target").singular = "target_bone";
    add_text(Scope::rule, "reference", "FILE", "Make the T-pose from this file's pose");
    add_text(Scope::rule, "reference_clip", "NAME", "Make the T-pose from this clip");
    add_number(Scope::rule, "reference_frame", "FRAME", {0, 1e9},
               "Make the T-pose from this frame, counted from the clip's start");
    add(Scope::rule, "translation_dof", "", false, "Keep the translation of human bones");
  }

  void add_timing() {
    add_number(Scope::clip, "start", "FRAME", {-1e9, 1e9}, "The first frame, as the file's timeline numbers it");
    add_number(Scope::clip, "end", "FRAME", {-1e9, 1e9}, "The last frame");
    add_number(Scope::clip, "sample_rate", "RATE", {1, 1000}, "Frames a second; the file's own by default");
    add_number(Scope::rule, "frame_rate", "RATE", {1, 1000}, "Of a MilkShape text file, which does not hold its own",
               24);
    add_number(Scope::clip, "length", "SECONDS", {0.001, 1e5}, "Stretch the clip to this length");
    add(Scope::clip, "loop", "", false, "The same as a wrap mode of loop");
    add_text(Scope::clip, "wrap", "MODE", "What happens at the end", {"once", "loop", "ping_pong", "clamp"});
    add(Scope::clip, "loop_pose", "", false, "Spread the gap between the last pose and the first over the clip");
    add_number(Scope::clip, "cycle_offset", "SHARE", {-1, 1}, "Start this far into the cycle");
    add(Scope::clip, "mirror", "", false, "Exchange left and right");
  }

  void add_root_motion() {
    add_text(Scope::rule, "root_motion", "MODE", "Leave it in the pose, give it to the object, or drop it",
             {"keep", "extract", "remove"});
    add_text(Scope::clip, "root_rotation", "MODE", "Turning about the vertical", {"extract", "bake"});
    add_text(Scope::clip, "root_rotation_basis", "BASIS", "What forward is", {"original", "body"});
    add_number(Scope::clip, "root_rotation_offset", "DEGREES", {-360, 360}, "Turn the root by this much");
    add_text(Scope::clip, "root_y", "MODE", "Vertical motion", {"extract", "bake"});
    add_text(Scope::clip, "root_y_basis", "BASIS", "What the root's height follows", {"original", "body", "feet"});
    add_number(Scope::clip, "root_y_offset", "HEIGHT", {-1e6, 1e6}, "Raise the root by this much");
    add_text(Scope::clip, "root_xz", "MODE", "Horizontal motion", {"extract", "bake"});
    add_text(Scope::clip, "root_xz_basis", "BASIS", "What the root stands under", {"original", "body"});
  }

  void add_additive() {
    add(Scope::clip, "additive", "", false,
        "Make the clip additive, against its own first frame unless one of the next three says otherwise");
    add_text(Scope::clip, "additive_source", "FILE", "The file that holds the reference clip");
    add_text(Scope::clip, "additive_clip", "NAME", "The reference clip");
    add_number(Scope::clip, "additive_frame", "FRAME", {0, 1e9}, "The reference frame, counted from that clip's start");
  }

  void add_records(std::string_view name, std::string_view singular, std::string_view placeholder, Scope entries,
                   std::string_view first_key, std::string_view help) {
    OptionInfo& option = add(Scope::clip, name, placeholder, Records(), help);
    option.singular = singular;
    option.entries = entries;
    option.first_key = first_key;
  }

  void add_chains() {
    constexpr procedural::ChainTuning k_usual;
    add_records("bone_chains", "bone_chain", "ROOT[:TIP][,KEY=VALUE...]", Scope::chain, "root",
                "Let these bones swing, such as Tail1:Tail4,damping=0.2");
    add_text(Scope::chain, "root", "", "The first joint that turns");
    add_text(Scope::chain, "tip", "", "The last joint; without it, all below the root");
    add_number(Scope::chain, "inertia", "", {0, 1}, "How much the rig's travel carries it along", k_usual.inertia);
    add_number(Scope::chain, "damping", "", {0, 1}, "How soon it comes to rest", k_usual.damping);
    add_number(Scope::chain, "elasticity", "", {0, 1}, "How hard it is pulled back", k_usual.elasticity);
    add_number(Scope::chain, "stiffness", "", {0, 1}, "How little it can bend", k_usual.stiffness);
    add_number(Scope::chain, "gravity", "", {-100, 100}, "In multiples of the Earth's");
    add_number(Scope::chain, "thickness", "", {0, 1e6}, "Its radius, for colliders");
    add_number(Scope::chain, "tip_length", "", {0, 100}, "Gives the last joint an end, as a share of the bone before");
    add_number(Scope::chain, "reset_distance", "", {1e-6, 1e9}, "A longer jump starts it afresh");
    add_records("colliders", "collider", "JOINT,radius=R[,KEY=VALUE...]", Scope::collider, "joint",
                "A sphere or capsule that bone chains stay out of");
    add_text(Scope::collider, "joint", "", "That it moves with");
    add_number(Scope::collider, "radius", "", {0, 1e6}, "In the model's unit");
    add(Scope::collider, "offset", "", NumberList(), "In the joint's space");
    add_text(Scope::collider, "end_joint", "", "Of a capsule's other end");
    add(Scope::collider, "end_offset", "", NumberList(), "Likewise");
    add(Scope::rule, "spring_bones", "", false, "Let a VRM's own spring bones swing");
  }

  void add_limbs() {
    add_records("ik", "", "JOINT[,KEY=VALUE...]", Scope::reach, "effector",
                "Take a hand or foot to a goal, such as 'LeftHand,goal=0.3 1.2 0.4'");
    add_text(Scope::limb, "effector", "", "The limb's last joint");
    add_text(Scope::limb, "middle", "", "Its knee; by default the effector's parent");
    add_text(Scope::limb, "upper", "", "Its hip; by default the knee's parent");
    add(Scope::limb, "pole", "", NumberList(), "The direction that the knee points in");
    add(Scope::reach, "goal", "", NumberList(), "In the model's space, or that of the goal's joint");
    add_text(Scope::reach, "goal_joint", "", "That the goal moves with");
    add_number(Scope::reach, "weight", "", {0, 1}, "How much of the way it goes", 1);
    add_number(Scope::reach, "softness", "", {0, 1}, "The share of its length over which it straightens gently");
    add(Scope::clip, "plant_feet", "", false, "Stop a humanoid's feet from sliding while they are on the ground");
    add_records("feet", "foot", "JOINT[,KEY=VALUE...]", Scope::limb, "effector", "The same for this foot of any rig");
  }

  void add_gait() {
    add_records("legs", "leg", "JOINT[,KEY=VALUE...]", Scope::limb, "effector",
                "Make the leg with this foot step; every other one steps together");
    add_number(Scope::clip, "step_threshold", "LENGTH", {0, 1e6}, "How far a foot drifts before it steps");
    add_number(Scope::clip, "step_variation", "LENGTH", {0, 1e6}, "How much that differs from leg to leg");
    add_number(Scope::clip, "step_seed", "NUMBER", {0, 1e15}, "Chooses those differences");
    add_number(Scope::clip, "step_time", "SECONDS", {0.02, 60}, "How long a foot is in the air; 0.25 by default");
    add_number(Scope::clip, "step_height", "LENGTH", {0, 1e6}, "How high it is lifted");
    add_number(Scope::clip, "crouch", "LENGTH", {-1e6, 1e6}, "Lower the body, to give straight legs some reach");
    add_records("path", "waypoint", "x=X,z=Z[,wait=SECONDS]", Scope::waypoint, "",
                "Take the figure through this point");
    add_number(Scope::waypoint, "x", "", {-1e6, 1e6}, "In the model's unit");
    add_number(Scope::waypoint, "z", "", {-1e6, 1e6}, "Likewise");
    add_number(Scope::waypoint, "wait", "", {0, 1e4}, "Seconds to stand there");
    add_number(Scope::clip, "path_speed", "LENGTH", {1e-6, 1e6}, "Along the path, each second");
    add_number(Scope::clip, "path_facing", "DEGREES", {-360, 360},
               "How far the model's front is turned from +Z, about Y");
  }

  void add_controller() {
    const size_t first = options.size();
    add(Scope::rule, "write_defaults", "", false, "Write Defaults, where a script does not set them");
    add_text(Scope::rule, "engine", "ENGINE", "What the controller is for", {"unity", "tallow"});
    add(Scope::rule, "avatar", "FILE", TextList(),
        "Check paths and blend shapes against this model or prefab; any more are what the prefab is made from");
    add(Scope::rule, "allow", "CODE[:NAME]", TextList(), "Silence a lint, or only for the part of this name");
    for (OptionInfo& option : std::span(options).subspan(first)) option.kind = JobKind::controller;
  }

  void add_events() {
    OptionInfo& events = add(Scope::clip, "events", "KEY=VALUE,...", Records(),
                             "Add an event, such as time=0.5,function=Step,string=left");
    events.singular = "event";
    events.entries = Scope::event;
    add_number(Scope::event, "time", "", {0, 1e9}, "Seconds from the clip's start");
    add_number(Scope::event, "frame", "", {-1e9, 1e9}, "As the file's timeline numbers it");
    add_text(Scope::event, "function", "", "The function to call");
    add_text(Scope::event, "string", "", "Its text argument");
    add_number(Scope::event, "float", "", {-1e12, 1e12}, "Its fractional argument");
    add_number(Scope::event, "int", "", {INT32_MIN, INT32_MAX}, "Its whole argument");
  }
};

}  // namespace

std::span<const OptionInfo> option_table() {
  static const Table table;
  return table.options;
}

}  // namespace sinew::jobs
