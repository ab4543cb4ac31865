#include <fmt/core.h>

#include <stdexcept>

#include "client/cli/commands.hpp"
#include "client/console/console.hpp"
#include "server/project/layout.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::cli {
namespace {

constexpr std::string_view k_manifest =
    R"(# Goes into the GUIDs of new outputs, to keep them apart from other projects'.
name = "{}"
{})";

// A Unity project imports only what is in Assets, and is full of models that need no converting.
constexpr std::string_view k_for_unity = R"(out = "Assets/Generated"

[[rule]]
sources = "Assets/**/*.rhai"
out = ""

# [[rule]]
# sources = "Assets/Mocap/**/*.fbx"
# out = "Clips"
# loop = true
)";

constexpr std::string_view k_for_others = R"(out = "Generated"

# With no rules, every script that makes a controller and every animated humanoid model is built.
# Once there is a rule, only what the rules name is.
#
# [[rule]]
# sources = "**/*.rhai"
#
# [[rule]]
# sources = "mocap/**/*.bvh"
# out = "Clips"
# loop = true
)";

constexpr std::string_view k_script = R"(let aac = AnimatorAsCode();
aac.system_name("Avatar");
aac.asset_key("Avatar_");

let wears_hat = aac.bool_param("Hat", false);

let layer = aac.new_controller().layer("Hat");
let off = layer.state("Off", 0, 0).set_clip(aac.clip("hat_off").toggle("Head/Hat", false));
let on = layer.state("On", 0, 1).set_clip(aac.clip("hat_on").toggle("Head/Hat", true));
off.transition_to(on).when(wears_hat == true);
on.transition_to(off).when(wears_hat == false);
)";

}  // namespace

int init(const Arguments& arguments) {
  const std::string root = os::real_path(arguments.folder.empty() ? "." : arguments.folder);
  const auto is_free = [&](std::string_view name) {
    return os::type_of(join_path(root, name)) == os::FileType::missing;
  };
  const auto write = [&](std::string_view name, std::string_view text) {
    os::write_file(join_path(root, name), text);
    console::print(fmt::format("wrote {}\n", printable(console::shown_path(join_path(root, name)))));
  };
  if (!is_free(project::k_manifest_name)) throw std::runtime_error(fmt::format("{} has a sinew.toml already", root));

  os::make_folders(root);
  // A safe file name needs no escapes in TOML.
  const bool is_unity_project = !is_free("Assets") && !is_free("ProjectSettings");
  write(project::k_manifest_name, fmt::format(k_manifest, printable(safe_file_name(name_of(root))),
                                              is_unity_project ? k_for_unity : k_for_others));
  const std::string folder = is_unity_project ? "Assets" : "";
  bool has_script = false;
  project::walk(root, folder, {.file = [&](const std::string& path) { has_script |= extension_of(path) == ".rhai"; }});
  if (const std::string path = join_path(folder, "avatar.rhai"); !has_script && is_free(path)) write(path, k_script);
  console::print_error("`sinew build` builds it once, and `sinew watch` on every save\n");
  return console::k_success;
}

}  // namespace sinew::cli
