// Times reading, converting, reducing and writing each single-clip model on one thread, against Assimp only loading it.
// The two take turns, so that both see the same machine.
//
// Usage: sinew-bench-conversion SCRATCH_FOLDER MODEL...
#include <fmt/core.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <chrono>
#include <cstdio>
#include <stdexcept>

#include "server/os/disk_sources.hpp"
#include "server/os/process.hpp"
#include "worker/base/path.hpp"
#include "worker/jobs/conversion.hpp"

namespace sinew {
namespace {

constexpr size_t k_rounds = 21;

struct CountingSink final : ByteSink {
  void write(std::string_view bytes) override { size += bytes.size(); }
  size_t size = 0;
};

// False if the model is not a humanoid with one clip.
bool convert(const std::string& file, ByteSink& sink) {
  os::DiskSources sources{std::string(folder_of(file))};
  const std::string path(name_of(file));
  const jobs::Options options;
  Diagnostics warnings;
  try {
    rig::Model model = jobs::read_model(sources, path, warnings);
    if (model.clips.size() != 1) return false;
    const jobs::HumanoidRig humanoid = jobs::make_humanoid(model, options, path);
    jobs::write_clip(model.skeleton, std::move(model.clips[0]), humanoid, {path, "clip", options}, sink);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

class Timer {
 public:
  template <typename Work>
  void time(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    m_milliseconds.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }

  double median() {
    std::ranges::sort(m_milliseconds);
    return m_milliseconds[m_milliseconds.size() / 2];
  }

 private:
  std::vector<double> m_milliseconds;
};

struct Row {
  double assimp = 0;
  double to_file = 0;
  double to_nowhere = 0;
  double megabytes = 0;

  void print(std::string_view name) const {
    fmt::print("{:<30} {:>10.2f} {:>10.2f} {:>7.2f} {:>14.2f} {:>10.2f}\n", name, assimp, to_file, to_file / assimp,
               to_nowhere, megabytes);
  }
};

Row measure(const std::string& file, const std::string& scratch) {
  Timer assimp;
  Timer to_file;
  Timer to_nowhere;
  CountingSink counter;
  for (size_t round = 0; round < k_rounds; ++round) {
    Assimp::Importer importer;
    assimp.time([&] {
      if (importer.ReadFile(file, 0) == nullptr) throw std::runtime_error(importer.GetErrorString());
    });
    to_file.time([&] {
      os::StagedFile output(scratch);
      convert(file, output);
      output.commit(scratch + "/clip.anim");
    });
    os::remove_file(scratch + "/clip.anim");
    counter.size = 0;
    to_nowhere.time([&] { convert(file, counter); });
  }
  return {assimp.median(), to_file.median(), to_nowhere.median(), static_cast<double>(counter.size) / 1e6};
}

void run(const std::string& scratch, std::span<char*> files) {
  fmt::print("{:<30} {:>10} {:>10} {:>7} {:>14} {:>10}\n", "median ms", "Assimp", "Sinew", "ratio", "without file",
             "MB out");
  Row sum;
  for (const char* argument : files) {
    const std::string file = os::real_path(argument);
    if (CountingSink ignored; !convert(file, ignored)) continue;
    const Row row = measure(file, scratch);
    row.print(name_of(file));
    sum = {sum.assimp + row.assimp, sum.to_file + row.to_file, sum.to_nowhere + row.to_nowhere,
           sum.megabytes + row.megabytes};
  }
  sum.print("sum (target ratio: 0.50)");
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: sinew-bench-conversion SCRATCH_FOLDER MODEL...");
  sinew::os::keep_free_memory();
  sinew::run(argv[1], {argv + 2, argv + argc});
  return 0;
} catch (const std::exception& fault) {
  static_cast<void>(std::fprintf(stderr, "%s\n", fault.what()));
  return 1;
}
