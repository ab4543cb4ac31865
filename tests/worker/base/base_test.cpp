#include "tests/support/support.hpp"
#include "worker/base/line_reader.hpp"
#include "worker/base/path.hpp"
#include "worker/base/text.hpp"

namespace sinew::test {
namespace {

TEST(Path, ResolvesWhatUsersWrite) {
  EXPECT_EQ(resolve_path("a/b", "..\\c//./d.rhai"), "a/c/d.rhai");
  EXPECT_EQ(resolve_path("a", ".."), "");
  for (const char* outside : {"../../x", "/etc/passwd", "\\\\server\\x", "C:\\x", "b/../../../x"}) {
    EXPECT_EQ(resolve_path("a", outside), std::nullopt) << outside;
  }
}

TEST(Path, WithinMeansWholeNames) {
  EXPECT_TRUE(is_within("a/b", "a"));
  EXPECT_TRUE(is_within("a", ""));
  EXPECT_FALSE(is_within("ab", "a"));
}

TEST(Path, MakesAnyTextAFileName) { EXPECT_EQ(safe_file_name("../Rig|走る\n\xFF"), ".._Rig_走る_\uFFFD"); }

TEST(Text, FoldsCaseAndComposition) { EXPECT_EQ(fold_name("CAF\u00C9"), fold_name("cafe\u0301")); }

TEST(Text, SuggestsOnlyNearWords) {
  const std::vector<std::string> words = {"tolerance", "loop"};
  EXPECT_EQ(did_you_mean("tolerence", words), "did you mean `tolerance`?");
  EXPECT_EQ(did_you_mean("LOPO", words), "did you mean `loop`?");
  EXPECT_EQ(did_you_mean("speed", words), "");
}

TEST(Diagnostic, PutsTheCaretUnderWideCharactersAndStripsEscapes) {
  MemorySources sources(Files{{"a.rhai", "one\r\n\t\"帽子\" x\x1b[2J\r\n"}});
  Diagnostics list = {error("code", {"a.rhai", 2, 7}, "bad", "try")};
  add_excerpts(list, sources);
  EXPECT_EQ(render(list[0]),
            "a.rhai:2:7: error: bad [code]\n"
            "     2 |  \"帽子\" x [2J\n"
            "       |         ^\n"
            "       = hint: try\n");
}

TEST(Diagnostic, CutsALongLineAroundTheColumn) {
  MemorySources sources(Files{{"a.bvh", std::string(5000, '1') + "X" + std::string(5000, '2')}});
  Diagnostics list = {error("code", {"a.bvh", 1, 5001}, "bad")};
  add_excerpts(list, sources);
  EXPECT_LT(list[0].excerpt.size(), 200);
  EXPECT_EQ(list[0].excerpt.at(list[0].excerpt_column - 1), 'X');
}

TEST(Sources, NormaliseLineEndsWhereverAReadStops) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::string saved = round % 2 == 0 ? "\xEF\xBB\xBF" : "";
    std::string clean;
    for (int i = 0; i < 30; ++i) {
      saved += std::array{"a\n", "a\r\n", "a\r", "a\r\n\r\n"}[random.below(4)];
      clean += saved.ends_with("\n\r\n") ? "a\n\n" : "a\n";
    }
    MemorySources sources(Files{{"a.BVH", saved}});
    const auto stream = sources.open("a.BVH");
    std::string read;
    std::array<char, 9> buffer{};
    while (const size_t count = stream->read({buffer.data(), 3 + random.below(6)})) read.append(buffer.data(), count);
    ASSERT_EQ(read, clean);
  }
}

TEST(Sources, LeaveBinaryFilesAloneAndRefuseLargeOnes) {
  MemorySources sources(Files{{"a.glb", "x\r\ny"}});
  EXPECT_EQ(sources.read("a.glb", 4), "x\r\ny");
  EXPECT_EQ(sources.read("b.glb", 4), std::nullopt);
  EXPECT_THAT(fault_of([&] { sources.read("a.glb", 3); }), HasSubstr("[limit]"));
}

TEST(LineReader, HandlesLinesLongerThanItsBuffer) {
  const std::vector<std::string> lines = {"", std::string(65'535, 'a'), std::string(65'536, 'b'), "",
                                          std::string(131'072, 'c')};
  MemorySources sources(Files{{"a", join(lines, "\n")}});
  const auto stream = sources.open("a");
  LineReader reader(*stream, "a");
  for (const std::string& line : lines) ASSERT_EQ(reader.next(), line);
  EXPECT_EQ(reader.next(), std::nullopt);
  EXPECT_EQ(reader.number(), lines.size());
}

}  // namespace
}  // namespace sinew::test
