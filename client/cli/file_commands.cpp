#include "client/cli/commands.hpp"
#include "client/cli/interrupt.hpp"
#include "client/console/console.hpp"
#include "worker/base/cancellation.hpp"
#include "worker/base/path.hpp"
#include "worker/dsl/evaluate.hpp"
#include "worker/jobs/conversion.hpp"

namespace sinew::cli {

int convert(const Arguments& arguments) {
  const Interrupt interrupt;
  try {
    return console::with_file(arguments.file, [&](console::SingleFile& file) {
      rig::Model model = jobs::read_model(file.sources, file.path, file.diagnostics);
      rig::Clip& clip = jobs::select_clip(model, arguments.options.get<std::string>("clip"), file.path);
      const jobs::HumanoidRig humanoid = jobs::make_humanoid(model, arguments.options, file.path);

      const std::string out = os::real_path(arguments.out);
      const std::string folder = std::string(folder_of(out)) + "/";
      os::make_folders(folder);
      os::StagedFile staged(folder);
      jobs::write_clip(model.skeleton, std::move(clip), humanoid, {file.path, stem_of(out), arguments.options}, staged,
                       interrupt.token());
      staged.commit(out);
    });
  } catch (const Cancelled&) {
    return interrupt.exit_status();
  }
}

int run(const Arguments& arguments) {
  return console::with_file(arguments.file, [](console::SingleFile& file) {
    const auto print = [](std::string_view line) {
      console::print(line);
      console::print("\n");
    };
    file.diagnostics = dsl::evaluate(file.sources, file.path, {.print = print}).diagnostics;
  });
}

}  // namespace sinew::cli
