#include "client/runtime/animator_data.hpp"
#include "worker/runtime/prefetch.hpp"

namespace sinew {
namespace {

runtime::StateLink to_link(const StateLink& link) {
  return {link.state,
          static_cast<runtime::StateLink::Timing>(link.timing),
          static_cast<runtime::StateLink::Exit>(link.exit),
          link.target,
          link.fade,
          link.lead_time};
}

void require_room(size_t matrices, size_t joints) {
  if (matrices < joints) throw std::length_error("there are fewer matrices than joints");
}

template <typename Work>
void translating_faults(Work work) try {
  work();
} catch (const InputError& fault) {
  throw to_error(fault.diagnostic());
}

}  // namespace

Animator::Animator(const Controller& controller, const AnimatorOptions& options)
    : m_data(std::make_unique<Data>(controller, controller.m_data->program,
                                    runtime::AnimatorSettings{options.follower, options.local, options.seed})) {
  m_data->make_room_for_events();
}

Animator::Animator(const Animator& other) : m_data(std::make_unique<Data>(*other.m_data)) {
  m_data->events.reserve(other.m_data->events.capacity());
}

Animator::Animator(Animator&& other) noexcept = default;
Animator::~Animator() = default;

Animator& Animator::operator=(Animator other) noexcept {
  m_data = std::move(other.m_data);
  return *this;
}

const Controller& Animator::controller() const { return m_data->controller; }

bool Animator::set_float(Key parameter, float value) { return m_data->set(parameter, value); }
bool Animator::set_int(Key parameter, int32_t value) { return m_data->set(parameter, value); }
bool Animator::set_bool(Key parameter, bool value) { return m_data->set(parameter, value ? 1 : 0); }
float Animator::get_float(Key parameter) const { return static_cast<float>(m_data->get(parameter)); }
int32_t Animator::get_int(Key parameter) const { return static_cast<int32_t>(m_data->get(parameter)); }
bool Animator::get_bool(Key parameter) const { return m_data->get(parameter) != 0; }

bool Animator::set_layer_weight(Key layer, float weight) {
  const Index index = m_data->layer(layer);
  if (index != k_none) m_data->animator.set_layer_weight(index, weight);
  return index != k_none;
}

float Animator::layer_weight(Key layer) const {
  const Index index = m_data->layer(layer);
  return index != k_none ? m_data->animator.status().layers[index].weight : 0;
}

bool Animator::cross_fade(Key state, float seconds, float normalized_time) {
  const Index index = m_data->state(state);
  if (index != k_none) m_data->animator.play({index, seconds, normalized_time});
  return index != k_none;
}

StateInfo Animator::current_state(Key layer) const { return m_data->info(m_data->phase(layer).current); }
StateInfo Animator::next_state(Key layer) const { return m_data->info(m_data->phase(layer).next); }
float Animator::transition_progress(Key layer) const { return m_data->phase(layer).progress(); }

void Animator::update(float seconds) { update({this, 1}, seconds); }

void Animator::update(std::span<Animator> animators, float seconds, std::span<Matrix> matrices) {
  if (!matrices.empty()) {
    size_t joints = 0;
    for (const Animator& animator : animators) joints += animator.m_data->program().layout.parents.size();
    require_room(matrices.size(), joints);
  }
  std::array<runtime::Animator*, rig::k_most_lanes> batch{};
  for (size_t first = 0, count = 0; first < animators.size(); first += count) {
    const runtime::Program& program = animators[first].m_data->program();
    const size_t most = std::min(program.layout.fit || program.effects ? batch.size() : 1, animators.size() - first);
    for (count = 0; count < most && &animators[first + count].m_data->program() == &program; ++count) {
      const std::span<Animator> ahead = animators.subspan(first + count);
      if (ahead.size() > 4) runtime::prefetch_bytes(ahead[4].m_data.get(), sizeof(Data));
      if (ahead.size() > 2) ahead[2].m_data->animator.prefetch();
      Data& data = *ahead[0].m_data;
      data.advance(seconds);
      batch[count] = &data.animator;
    }
    runtime::Animator::finish(std::span(batch).first(count));
    for (size_t i = 0; i < count && !matrices.empty(); ++i) {
      batch[i]->matrices(matrices.front().data());
      matrices = matrices.subspan(program.layout.parents.size());
    }
  }
}

void Animator::write_matrices(std::span<Matrix> matrices) const {
  require_room(matrices.size(), m_data->program().layout.parents.size());
  if (!matrices.empty()) m_data->animator.matrices(matrices.front().data());
}

Transform Animator::local_transform(int joint) const {
  if (Data::within(joint, m_data->program().layout.parents.size()) == k_none) return {};
  return to_public(rig::transform_at(m_data->animator.pose(), joint));
}

float Animator::property(int property) const {
  return m_data->slot(property) != k_none ? m_data->animator.pose()[property] : 0;
}

bool Animator::set_default(int property, float value) {
  const Index slot = m_data->slot(property);
  if (slot != k_none) m_data->animator.set_default(slot, value);
  return slot != k_none;
}

int Animator::event_count() const { return static_cast<int>(m_data->events.size()); }

Event Animator::event(int number) const {
  const auto [event, layer, weight] = m_data->events.at(number);
  return {event->function.c_str(), event->text.c_str(), static_cast<float>(event->number),
          event->integer,          to_number(layer),    weight};
}

Transform Animator::root_motion() const { return to_public(m_data->animator.root_step()); }
Transform Animator::root() const { return to_public(m_data->animator.root); }

void Animator::set_root(const Transform& root) {
  const rig::Transform own = from_public(root);
  m_data->animator.root = {own.translation, own.rotation};
}

void Animator::reload(const Controller& rebuilt) {
  translating_faults([&] { m_data->animator.reload(rebuilt.m_data->program); });
  m_data->controller = rebuilt;
  m_data->make_room_for_events();
}

void Animator::write_changes(std::string& message) { m_data->animator.write_changes(message); }
void Animator::write_snapshot(std::string& message) const { m_data->animator.write_snapshot(message); }

void Animator::follow(std::string_view message) {
  translating_faults([&] { m_data->animator.follow(message); });
}

void Animator::set_overlay(int overlay, const Clip& clip, const OverlaySettings& settings) {
  const std::shared_ptr<const runtime::LooseClip>& loose = clip.m_data->clip;
  runtime::OverlaySetup setup{loose, settings.mask, settings.additive.value_or(loose->clip().playback.is_additive),
                              loose->interpolation()};
  if (settings.interpolation) setup.interpolation = static_cast<rig::Interpolation>(*settings.interpolation);
  if (settings.link) setup.link = to_link(*settings.link);
  translating_faults([&] { m_data->animator.set_overlay(overlay, std::move(setup)); });
  m_data->make_room_for_events();
}

bool Animator::remove_overlay(int overlay) {
  if (m_data->overlay(overlay) == nullptr) return false;
  m_data->animator.set_overlay(overlay, {});
  m_data->make_room_for_events();
  return true;
}

OverlayControls Animator::overlay_controls(int overlay) const {
  const runtime::Overlay* own = m_data->overlay(overlay);
  if (own == nullptr) return {};
  const auto [weight, speed, advances, wrap, cycle_offset] = own->controls;
  return {weight, speed, advances, static_cast<Wrap>(wrap), cycle_offset};
}

bool Animator::set_overlay_controls(int overlay, const OverlayControls& controls) {
  runtime::Overlay* own = m_data->overlay(overlay);
  if (own == nullptr) return false;
  const auto [weight, speed, advances, wrap, cycle_offset] = controls;
  own->controls = {weight, speed, advances, static_cast<rig::Wrap>(wrap), cycle_offset};
  return true;
}

double Animator::overlay_time(int overlay) const {
  const runtime::Overlay* own = m_data->overlay(overlay);
  return own != nullptr ? own->time() : 0;
}

bool Animator::seek_overlay(int overlay, double time) {
  runtime::Overlay* own = m_data->overlay(overlay);
  if (own != nullptr) own->seek(time);
  return own != nullptr;
}

bool Animator::rewind_overlay(int overlay, double time) {
  runtime::Overlay* own = m_data->overlay(overlay);
  if (own != nullptr) own->rewind(time);
  return own != nullptr;
}

void Animator::set_overlay_scales(const std::array<float, 3>& position, const std::array<float, 3>& root) {
  m_data->animator.overlay_scales = {to_vector(position), to_vector(root)};
}

}  // namespace sinew
