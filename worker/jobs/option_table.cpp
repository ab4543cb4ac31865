#include "worker/jobs/options.hpp"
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
