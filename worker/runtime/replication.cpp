#include "worker/runtime/replication.hpp"

#include <bitset>
#include <cfloat>
#include <cmath>
#include <utility>

#include "worker/base/byte_reader.hpp"

namespace sinew::runtime {
namespace {

using controller::ParameterType;

enum class Message : uint8_t { changes = 1, snapshot };
enum class Record : uint8_t { parameter, weight, phase, value };
enum PhaseFlag : uint8_t { has_next, is_frozen, freezes, has_share, is_new };

class Writer {
 public:
  Writer(const Status& status, Message message, std::string& out) : m_status(status), m_message(message), m_out(out) {}

  void start() {
    if (std::exchange(m_has_started, true)) return;
    append_bytes(m_out, m_message);
    append_bytes(m_out, m_status.program->fingerprint);
  }

  void parameter(Index index) {
    head(Record::parameter, index);
    if (m_status.program->parameters[index].type == ParameterType::floating)
      return number(static_cast<float>(m_status.values[index]));
    varint(static_cast<uint32_t>(static_cast<int32_t>(m_status.values[index])));
  }

  void weight(Index layer) {
    head(Record::weight, layer);
    number(m_status.layers[layer].weight);
  }

  void phase(Index layer) {
    const LayerStatus& own = m_status.layers[layer];
    if (own.phase.current.state == k_none) return;
    head(Record::phase, layer);
    const Handover handover = m_message == Message::changes ? own.handover : Handover();
    clocks(own.phase, handover);
    if (handover.freezes) clocks(own.earlier, {});
  }

  void value(size_t place, float held) {
    head(Record::value, place);
    number(held);
  }

 private:
  void head(Record record, size_t index) {
    start();
    varint(4 * index + static_cast<size_t>(record));
  }

  void clocks(const Phase& phase, const Handover& handover) {
    std::bitset<8> flags;
    flags.set(has_next, phase.is_in_transition()).set(is_frozen, phase.is_frozen).set(freezes, handover.freezes);
    flags.set(has_share, handover.share > 0).set(is_new, phase.heading().is_new);
    varint(flags.to_ulong());
    clock(phase.current);
    if (flags[has_share]) number(handover.share);
    if (!flags[has_next]) return;
    clock(phase.next);
    number(phase.elapsed);
    number(phase.duration);
  }

  void clock(const Clock& clock) {
    varint(clock.state);
    varint(static_cast<uint32_t>(clock.laps));
    number(clock.time);
    number(clock.previous);
  }

  void number(float value) { append_bytes(m_out, value); }

  void varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) m_out.push_back(static_cast<char>(value | 0x80));
    m_out.push_back(static_cast<char>(value));
  }

  const Status& m_status;
  Message m_message;
  std::string& m_out;
  bool m_has_started = false;
};

class Reader {
 public:
  // It changes nothing unless it `applies`.
  Reader(std::string_view message, Status& status, Mixer& mixer, bool applies)
      : m_in(message, "", "message"),
        m_status(status),
        m_program(*status.program),
        m_mixer(mixer),
        m_applies(applies) {}

  void read() {
    m_message = Message{m_in.number<uint8_t>("the header")};
    if (m_message != Message::changes && m_message != Message::snapshot)
      m_in.fail("this is not a message from an authority");
    if (m_in.number<uint32_t>("the header") != m_program.fingerprint)
      m_in.fail("the authority plays another controller or model");
    if (m_applies && m_message == Message::snapshot) {
      std::copy_n(m_mixer.defaults(m_program), m_mixer.held.size(), m_mixer.held.begin());
      std::ranges::fill(m_mixer.frozen, 0);
      for (LayerStatus& layer : m_status.layers) layer = {.weight = layer.weight};
    }
    while (m_in.left() > 0) {
      const uint32_t head = varint();
      switch (static_cast<Record>(head % 4)) {
        case Record::parameter: read_parameter(below(m_program.parameters.size(), head / 4)); break;
        case Record::weight: read_weight(below(m_program.layers.size(), head / 4)); break;
        case Record::phase: read_phase(below(m_program.layers.size(), head / 4)); break;
        case Record::value: read_value(below(m_mixer.held.size() + m_mixer.frozen.size(), head / 4)); break;
      }
    }
  }

 private:
  void read_parameter(Index index) {
    const bool is_float = m_program.parameters[index].type == ParameterType::floating;
    const double value = is_float ? double{number(k_largest_float)} : static_cast<int32_t>(varint());
    if (m_applies) m_status.store(index, value);
  }

  void read_weight(Index layer) {
    const float weight = number(1);
    if (m_applies) m_status.set_weight(layer, weight);
  }

  std::pair<Phase, Handover> clocks(Index layer) {
    const std::bitset<8> flags(varint());
    Phase phase{clock(layer)};
    const Handover handover{flags[freezes], flags[has_share] ? number(1) : 0};
    if (flags[has_next]) {
      phase = {phase.current, clock(layer), k_none, number(k_largest_float), number(k_largest_float), flags[is_frozen]};
      if (phase.elapsed < 0 || phase.duration <= 0) m_in.fail("a transition's time is out of range");
    }
    (flags[has_next] ? phase.next : phase.current).is_new = flags[is_new];
    return {phase, handover};
  }

  void read_phase(Index layer) {
    const auto [phase, handover] = clocks(layer);
    const Phase earlier = handover.freezes ? clocks(layer).first : Phase();
    if (!m_applies) return;
    LayerStatus& own = m_status.layers[layer];
    own.has_incoming = m_message == Message::changes;
    (own.has_incoming ? own.incoming : own.phase) = phase;
    own.earlier = earlier;
    // If the interruption came in an update that was not sent, the follower's own pose is the nearest there is.
    own.incoming_handover = {
        handover.freezes || (phase.is_frozen && (!own.phase.is_frozen || own.phase.next.state != phase.next.state)),
        handover.share};
  }

  void read_value(size_t place) {
    const float value = number(FLT_MAX);
    if (m_applies)
      (place < m_mixer.held.size() ? m_mixer.held[place] : m_mixer.frozen[place - m_mixer.held.size()]) = value;
  }

  Clock clock(Index layer) {
    constexpr double k_latest = 1e7;
    const Index state = below(m_program.states.size(), varint());
    if (m_program.states[state].layer != layer) m_in.fail("a state is not in its layer");
    const int32_t laps = std::clamp(static_cast<int32_t>(varint()), -(1 << 30), 1 << 30);
    return {.state = state, .time = number(k_latest), .previous = number(k_latest), .laps = laps};
  }

  Index below(size_t count, uint32_t index) const {
    if (index >= count) m_in.fail("an index is out of range");
    return index;
  }

  float number(double largest) {
    const auto value = m_in.number<float>("a record");
    if (!(std::abs(value) <= largest)) m_in.fail("a number is out of range");
    return value;
  }

  uint32_t varint() {
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
      const auto byte = m_in.number<uint8_t>("a record");
      value |= (byte & 0x7FU) << shift;
      if (byte < 0x80) return value;
    }
    m_in.fail("an integer is too long");
  }

  ByteReader m_in;
  Status& m_status;
  const Program& m_program;
  Mixer& m_mixer;
  bool m_applies;
  Message m_message = Message::changes;
};

}  // namespace

void write_changes(Status& status, std::string& out) {
  Writer writer(status, Message::changes, out);
  for (Index i = 0; i < status.parameters.size(); ++i) {
    if (std::exchange(status.parameters[i].has_changed, false) && !status.program->parameters[i].is_animated)
      writer.parameter(i);
  }
  for (Index i = 0; i < status.layers.size(); ++i) {
    if (std::exchange(status.layers[i].has_changed_weight, false)) writer.weight(i);
    if (std::exchange(status.layers[i].has_changed_phase, false)) writer.phase(i);
  }
}

void write_snapshot(const Status& status, const Mixer& mixer, std::string& out) {
  const Program& program = *status.program;
  Writer writer(status, Message::snapshot, out);
  writer.start();
  for (Index i = 0; i < status.parameters.size(); ++i) writer.parameter(i);
  for (Index i = 0; i < status.layers.size(); ++i) {
    writer.weight(i);
    writer.phase(i);
    const size_t end = i + 1 < program.layers.size() ? program.layers[i + 1].frozen_start : program.frozen_size;
    for (size_t at = program.layers[i].frozen_start; at < end && status.phase_of(i).is_frozen; ++at) {
      if (mixer.frozen[at] != 0) writer.value(mixer.held.size() + at, mixer.frozen[at]);
    }
  }
  for (size_t slot = 0; slot < mixer.held.size() && program.holds_values; ++slot) {
    if (mixer.held[slot] != mixer.defaults(program)[slot]) writer.value(slot, mixer.held[slot]);
  }
}

void read_message(std::string_view message, Status& status, Mixer& mixer) {
  if (message.empty()) return;
  for (const bool applies : {false, true}) Reader(message, status, mixer, applies).read();
}

}  // namespace sinew::runtime
