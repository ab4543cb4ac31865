#include "server/build/file_index.hpp"

#include <filesystem>

#include "tests/support/support.hpp"

namespace sinew::test {
namespace {

using cache::Digest;

TEST(RecordingSources, HashTheBytesThatWereReadNotThoseOnDiskNow) {
  const ScratchFolder project;
  project.write("a.bvh", "old start, old end");
  build::FileIndex index(project.path());
  build::RecordingSources sources(index, {});
  std::string read(10, '\0');
  {
    const auto stream = sources.open("a.bvh");
    ASSERT_EQ(stream->read(read), 10);
    project.write("a.bvh", "new start, new end");
  }
  build::Observation seen = sources.inputs().at(0);
  EXPECT_EQ(seen.digest, Digest::of("old start, new end"));
  EXPECT_FALSE(index.is_current(seen));
}

TEST(RecordingSources, AreNotRepeatableIfAFileChangesBetweenReads) {
  const ScratchFolder project;
  build::FileIndex index(project.path());
  build::RecordingSources sources(index, {});
  EXPECT_FALSE(sources.read("a.rhai", 100));
  EXPECT_TRUE(sources.is_repeatable);
  project.write("a.rhai", "1");
  EXPECT_TRUE(sources.read("a.rhai", 100));
  EXPECT_FALSE(sources.is_repeatable);
}

TEST(FileIndex, SeesEveryWriteHoweverQuickAndWhateverItsDate) {
  const ScratchFolder project;
  build::FileIndex index(project.path());
  for (int i = 100; i < 600; ++i) {
    project.write("a.rhai", std::to_string(i));
    std::filesystem::last_write_time(project / "a.rhai", std::filesystem::file_time_type(std::chrono::milliseconds(1)));
    ASSERT_EQ(index.observe("a.rhai").digest, Digest::of(std::to_string(i)));
  }
}

}  // namespace
}  // namespace sinew::test
