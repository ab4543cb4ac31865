#include <zstd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "server/os/process.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/conversions.hpp"
#include "tests/support/fbx_files.hpp"
#include "tests/support/ms3d_files.hpp"

namespace sinew::test {
namespace {

std::string unpacked(std::string_view clip) {
  std::string sections;
  for (clip.remove_prefix(12); !clip.empty();) {
    uint32_t size = 0;
    std::memcpy(&size, clip.data(), sizeof(size));
    std::string section(ZSTD_getFrameContentSize(&clip[4], size), '\0');
    ZSTD_decompress(section.data(), section.size(), &clip[4], size);
    sections += section + std::string(fuzz::k_section_break);
    clip.remove_prefix(4 + size);
  }
  return sections;
}

std::multimap<std::string, std::string> make_seeds() {
  const rig::Model model = dancer(3);
  const Files walker = {{"w.bvh", read_file("examples/mocap/walker.bvh")}};
  const auto as = [&](const char* format) { return converted("w.bvh", walker, {{"format", format}, {"end", 2.0}}); };
  std::multimap<std::string, std::string> seeds = {
      {"bvh", to_bvh(model)},
      {"fbx", to_fbx(model)},
      {"fbx", to_binary_fbx(to_fbx(model), 7400)},
      {"fbx", to_binary_fbx(to_fbx(model), 7500)},
      {"gltf", to_glb(model)},
      {"gltf", read_file("examples/models/beetle.gltf")},
      {"ms3d", Ms3dFile{.weight_version = 2, .model_comment = "name=Walk,start=1,end=5"}.bytes()},
      {"ms3d", k_ms3d_text},
      {"packed", as("packed")},
      {"packed", unpacked(as("packed"))},
      {"rhai", read_file("examples/avatar.rhai")},
      {"tallow", as("tanim")},
      {"tallow", "# A map\nHips = \"Hips\"\nJaw =\n"},
      {"unity", as("humanoid")},
      {"unity", as("generic")},
      {"unity",
       "fileFormatVersion: 2\nModelImporter:\n  animations:\n    clipAnimations:\n    - name: A\n      takeName: "
       "walker\n      firstFrame: 1\n      lastFrame: 4\n"}};
  for (auto& [name, content] : run_job("a.rhai", {{"a.rhai", read_file("examples/avatar.rhai")}}).artifacts)
    seeds.emplace("unity", content);
  return seeds;
}

// `./dev fuzz` has this write the seeds out.
TEST(Fuzzing, SeedsAreAcceptedAndDamagedOnesAreAtWorstRefused) {
  const std::optional<std::string> folder = os::environment("SINEW_FUZZ_SEEDS");
  Random random(1);
  for (size_t number = 0; const auto& [target, seed] : make_seeds()) {
    SCOPED_TRACE(target + " " + std::to_string(++number));
    EXPECT_TRUE(fuzz::feed(target, seed));
    int refused = 0;
    for (int round = 0; round < 40; ++round) refused += fuzz::feed(target, random.damage(seed)) ? 0 : 1;
    EXPECT_GT(refused, 0);
    if (!folder) continue;
    std::filesystem::create_directories(*folder + "/" + target);
    std::ofstream(*folder + "/" + target + "/seed" + std::to_string(number)) << seed;
  }
}

}  // namespace
}  // namespace sinew::test
