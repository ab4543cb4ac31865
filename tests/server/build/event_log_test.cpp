#include "server/build/event_log.hpp"

#include "tests/support/support.hpp"

namespace sinew::test {
namespace {

using build::EventLog;

// `version` 0 is a removal.
v1::Event report(const std::string& source, uint32_t version) {
  v1::Event event;
  event.mutable_report()->set_source(source);
  event.mutable_report()->mutable_jobs()->set_built(version);
  if (version == 0) event.mutable_report()->set_state(v1::SourceReport::STATE_REMOVED);
  return event;
}

// A client that keeps the project's state.
struct Subscriber {
  explicit Subscriber(const std::shared_ptr<EventLog>& followed) : log(followed) { reconnect(); }
  void reconnect() {
    reader = std::make_unique<EventLog::Reader>(log, cursor, [] {});
  }

  size_t read(size_t most = SIZE_MAX) {
    size_t count = 0;
    for (std::optional<v1::Event> event; count < most && (event = reader->next()); ++count) {
      cursor = event->cursor();
      if (event->has_snapshot_start()) {
        state.clear();
        ++snapshots;
      }
      if (event->has_report()) state[event->report().source()] = event->report().jobs().built();
      std::erase_if(state, [](const auto& entry) { return entry.second == 0; });
    }
    return count;
  }

  std::shared_ptr<EventLog> log;
  std::unique_ptr<EventLog::Reader> reader;
  std::string cursor;
  std::map<std::string, uint32_t> state;
  int snapshots = 0;
};

TEST(EventLog, ASlowReaderGetsOnlyTheNewest) {
  const auto log = std::make_shared<EventLog>();
  Subscriber slow(log);
  EXPECT_EQ(slow.read(), 2);
  for (uint32_t version = 1; version <= 50'000; ++version) log->publish(report("a", version));
  EXPECT_EQ(slow.read(), 1);
  EXPECT_EQ(slow.state["a"], 50'000);
}

TEST(EventLog, ACursorResumesOnlyInItsOwnLog) {
  const auto log = std::make_shared<EventLog>();
  log->publish(report("a", 1));
  Subscriber client(log);
  client.read();
  log->publish(report("b", 1));
  client.reconnect();
  EXPECT_EQ(client.read(), 1);

  client.log = std::make_shared<EventLog>();
  for (const char* source : {"x", "y", "z"}) client.log->publish(report(source, 1));
  client.reconnect();
  client.read();
  EXPECT_EQ(client.snapshots, 2);
  EXPECT_FALSE(client.state.contains("a"));
}

TEST(EventLog, AnyReaderEndsWithTheTruthWhateverItMissed) {
  Random random(13);
  int restarts = 0;
  for (int round = 0; round < 200; ++round) {
    const auto log = std::make_shared<EventLog>(3);
    std::map<std::string, uint32_t> truth;
    Subscriber client(log);
    for (uint32_t step = 1; step < 150; ++step) {
      const std::string source = std::to_string(random.below(20));
      const uint32_t version = truth[source] = random.below(3) == 0 ? 0 : step;
      log->publish(report(source, version));
      if (random.below(6) == 0) client.read(random.below(12));
      if (random.below(30) == 0) client.reconnect();
    }
    log->close();
    client.read();
    std::erase_if(truth, [](const auto& entry) { return entry.second == 0; });
    ASSERT_EQ(client.state, truth) << round;
    ASSERT_TRUE(client.reader->is_at_end());
    restarts += client.snapshots - 1;
  }
  EXPECT_GT(restarts, 0);
}

}  // namespace
}  // namespace sinew::test
