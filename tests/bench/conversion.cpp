// Times reading, converting, reducing and writing each single-clip model on one thread, against Assimp only loading it.
// The two take turns, so that both see the same machine.
//
// Usage: sinew-bench-conversion SCRATCH_FOLDER MODEL...
#include <fmt/core.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <chrono>
#include <cstdio>
#include <map>
#include <stdexcept>

#include "server/os/disk_sources.hpp"
#include "server/os/process.hpp"
#include "worker/base/path.hpp"
#include "worker/jobs/job.hpp"

namespace sinew {
namespace {

constexpr size_t k_rounds = 21;

// Writes to real files in `scratch`, or nowhere if that is empty.
class Outputs final : public jobs::Artifacts, ByteSink {
 public:
  explicit Outputs(std::string scratch = {}) : m_scratch(std::move(scratch)) {}

  ByteSink& open(const std::string& /*name*/) override {
    finish();
    ++files;
    if (m_scratch.empty()) return *this;
    return m_file.emplace(m_scratch);
  }
  void report(const jobs::ClipReport& /*clip*/) override {}

  void finish() {
    if (m_file) m_file->commit(fmt::format("{}/clip{}.anim", m_scratch, files));
    m_file.reset();
  }

  void remove() const {
    for (size_t i = 1; i <= files; ++i) os::remove_file(fmt::format("{}/clip{}.anim", m_scratch, i));
  }

  size_t files = 0;
  size_t size = 0;

 private:
  void write(std::string_view bytes) override { size += bytes.size(); }

  std::string m_scratch;
  std::optional<os::StagedFile> m_file;
};

// False unless the model is a humanoid with one clip.
bool convert(const std::string& file, Outputs& outputs) {
  os::DiskSources sources{std::string(folder_of(file))};
  const Diagnostics diagnostics = jobs::run({jobs::JobKind::conversion, std::string(name_of(file))}, sources, outputs);
  outputs.finish();
  return !has_errors(diagnostics) && outputs.files == 1;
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
  size_t size = 0;
  for (size_t round = 0; round < k_rounds; ++round) {
    Assimp::Importer importer;
    assimp.time([&] {
      if (importer.ReadFile(file, 0) == nullptr) throw std::runtime_error(importer.GetErrorString());
    });
    Outputs files(scratch);
    to_file.time([&] { convert(file, files); });
    files.remove();
    Outputs nowhere;
    to_nowhere.time([&] { convert(file, nowhere); });
    size = nowhere.size;
  }
  return {assimp.median(), to_file.median(), to_nowhere.median(), static_cast<double>(size) / 1e6};
}

void run(const std::string& scratch, std::span<char*> files) {
  fmt::print("{:<30} {:>10} {:>10} {:>7} {:>14} {:>10}\n", "median ms", "Assimp", "Sinew", "ratio", "without file",
             "MB out");
  std::map<std::string, Row> sums;
  for (const char* argument : files) {
    const std::string file = os::real_path(argument);
    if (Outputs ignored; !convert(file, ignored) || Assimp::Importer().ReadFile(file, 0) == nullptr) continue;
    const Row row = measure(file, scratch);
    row.print(file.substr(file.size() - std::min<size_t>(file.size(), 30)));
    for (Row* sum : {&sums[extension_of(file)], &sums["all (target: 0.50)"]}) {
      *sum = {sum->assimp + row.assimp, sum->to_file + row.to_file, sum->to_nowhere + row.to_nowhere,
              sum->megabytes + row.megabytes};
    }
  }
  for (const auto& [kind, sum] : sums) sum.print("sum of " + kind);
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
