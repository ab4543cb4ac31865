// Loading controllers and clips, and looking up their parts.
#include <algorithm>
#include <system_error>

#include "client/console/console.hpp"
#include "client/runtime/internals.hpp"
#include "server/project/surroundings.hpp"
#include "worker/base/text.hpp"
#include "worker/jobs/effect_options.hpp"
#include "worker/jobs/playback_loader.hpp"
#include "worker/scenario/names.hpp"
#include "worker/scenario/words.hpp"

namespace sinew {
namespace {

using Loading = std::function<void(jobs::PlaybackLoader&, const std::vector<std::string>&)>;

// Returns the warnings.
std::string load_files(const std::vector<std::string>& files, const Loading& work) try {
  const console::SingleFile loaded =
      console::examine(files, [&](console::SingleFile& file, const std::vector<std::string>& paths) {
        const jobs::Context context{file.sources, file.diagnostics, {}};
        project::GuidIndex guids(file.sources.root());
        project::ProjectSurroundings surroundings(guids, file.sources);
        jobs::PlaybackLoader loader(surroundings, context);
        work(loader, paths);
      });
  std::string warnings;
  for (const Diagnostic& own : loaded.diagnostics) {
    const Diagnostic diagnostic = console::relocated(own, loaded.sources.root());
    if (diagnostic.severity == Severity::error) throw to_error(diagnostic);
    warnings += render(diagnostic);
  }
  return warnings;
} catch (const std::system_error& fault) {
  throw to_error(error("source-unreadable", {files.front()}, fault.what()));
}

}  // namespace

Error::Error(std::string code, const std::string& text) : std::runtime_error(text), m_code(std::move(code)) {}
Error::~Error() = default;

Error to_error(const Diagnostic& diagnostic) {
  std::string text = render(diagnostic);
  text.pop_back();
  return {diagnostic.code, text};
}

Controller Controller::load(const std::string& path, const LoadOptions& options) {
  const auto& playables = controller::vrchat::k_playables;
  const size_t playable = std::ranges::find(playables, options.playable) - playables.begin();
  if (playable == playables.size())
    throw to_error(error("unknown-name", {}, "`playable` must be action, fx, gesture or additive"));
  std::vector<std::string> files = {path};
  if (!options.model.empty()) files.push_back(options.model);

  auto data = std::make_shared<Data>();
  data->warnings = load_files(files, [&](jobs::PlaybackLoader& loader, const std::vector<std::string>& paths) {
    for (const auto& [flag, text] : options.effects) jobs::add_live_effect(flag, text, loader.effects);
    data->program = loader.program({paths[0], paths.size() > 1 ? paths[1] : "", options.override_name, playable});
  });
  for (runtime::Index state = 0; state < data->program->states.size(); ++state)
    data->state_names.push_back(data->program->state_name(state));
  return Controller(std::move(data));
}

const std::string& Controller::warnings() const { return m_data->warnings; }

int Controller::find_parameter(std::string_view name) const { return to_number(m_data->program->find_parameter(name)); }
int Controller::find_layer(std::string_view name) const { return to_number(m_data->program->find_layer(name)); }

int Controller::find_state(std::string_view name, int layer) const {
  return to_number(m_data->program->find_state(name, static_cast<runtime::Index>(layer)));
}

int Controller::find_joint(std::string_view name) const try {
  return static_cast<int>(scenario::joint_named(*m_data->program, std::string(name)));
} catch (const InputError&) {
  return k_missing;
}

int Controller::find_property(std::string_view path, std::string_view property) const {
  const runtime::Channel* channel = m_data->program->layout.find_channel(path, property);
  return channel != nullptr ? static_cast<int>(channel->slot) : k_missing;
}

int Controller::find_muscle(std::string_view name) const {
  const runtime::Layout& layout = m_data->program->layout;
  const std::optional<size_t> curve = humanoid::find_curve(std::string(name));
  return curve && layout.has_muscles ? static_cast<int>(layout.curve_slot(*curve)) : k_missing;
}

int Controller::parameter_count() const { return static_cast<int>(m_data->program->parameters.size()); }
int Controller::layer_count() const { return static_cast<int>(m_data->program->layers.size()); }
int Controller::state_count() const { return static_cast<int>(m_data->state_names.size()); }
int Controller::joint_count() const { return static_cast<int>(m_data->program->layout.parents.size()); }

const std::string& Controller::parameter_name(int parameter) const {
  return m_data->program->graph.parameters.at(parameter).name;
}

ParameterType Controller::parameter_type(int parameter) const {
  return static_cast<ParameterType>(m_data->program->parameters.at(parameter).type);
}

const std::string& Controller::layer_name(int layer) const { return m_data->program->graph.layers.at(layer).name; }
const std::string& Controller::state_name(int state) const { return m_data->state_names.at(state); }

const std::string& Controller::joint_name(int joint) const {
  return m_data->program->layout.figure.skeleton.at(joint).name;
}

int Controller::joint_parent(int joint) const { return m_data->program->layout.parents.at(joint); }
std::string Controller::object_name(float value) const { return scenario::object_name(*m_data->program, value); }

Clip Clip::load(const std::string& path, const std::string& name) {
  auto data = std::make_shared<Data>();
  load_files({path}, [&](jobs::PlaybackLoader& loader, const std::vector<std::string>& paths) {
    data->clip = loader.clip(paths[0], name);
  });
  return Clip(std::move(data));
}

const std::string& Clip::name() const { return m_data->clip->clip().name; }
double Clip::length() const { return m_data->clip->clip().duration; }

}  // namespace sinew
