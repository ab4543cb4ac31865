#include "server/project/manifest.hpp"

#include "tests/support/support.hpp"

namespace sinew::test {
namespace {

std::vector<std::string> faults_in(const std::string& text) {
  MemorySources sources(Files{{"sinew.toml", text}});
  Diagnostics diagnostics;
  EXPECT_FALSE(project::read_manifest(sources, diagnostics));
  return summaries(diagnostics);
}

// Each as its folder and options.
std::vector<std::string> targets(const std::string& text, const std::string& path) {
  MemorySources sources(Files{{"sinew.toml", text}});
  Diagnostics diagnostics;
  std::vector<std::string> found;
  for (const project::Target& target : project::read_manifest(sources, diagnostics).value().targets_of(path)) {
    found.push_back(target.folder + " " + target.job.options.canonical_text());
  }
  return found;
}

TEST(Glob, MatchesNamesAndFolders) {
  const auto matches = [](const char* pattern, const std::string& path) {
    return project::Glob::parse(pattern).value().matches(path);
  };
  EXPECT_TRUE(matches("*.bvh", "Walk.BVH"));
  EXPECT_FALSE(matches("*.bvh", "a/walk.bvh"));
  EXPECT_TRUE(matches("**/*.bvh", "walk.bvh"));
  EXPECT_TRUE(matches(".\\a\\**\\c/?.bvh", "a/x/y/c/歩.bvh"));
  EXPECT_TRUE(matches("mocap/", "mocap/a/walk.bvh"));
  EXPECT_FALSE(matches("mocap", "mocap2/walk.bvh"));
  EXPECT_TRUE(matches("take [1].bvh", "take [1].bvh"));
  EXPECT_FALSE(matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(200, 'a')));
}

TEST(Manifest, WithNoRulesTakesEverySource) {
  EXPECT_THAT(targets("exclude = 'old'", "a/b.rhai"), ElementsAre("a "));
  EXPECT_THAT(targets("exclude = 'old'", "old/b.rhai"), IsEmpty());
  EXPECT_THAT(targets("", "a/b.txt"), IsEmpty());
}

TEST(Manifest, LaterRulesOverrideOrAddTargets) {
  const std::string text = "\xEF\xBB\xBF" + replaced(R"(
    [[rule]]
    sources = ["mocap/**/*.bvh"]
    exclude = "**/raw"
    out = "Clips"
    tolerance = 1
    bones = { Hips = "a", Head = "b" }
    [[rule]]
    sources = "mocap/hero/walk.bvh"
    out = "Exact"
    tolerance = 0.0
    [[rule]]
    sources = "**/walk.*"
    loop = true
    write_defaults = true
    tolerance = 0.25
    bones.Head = "c"
  )",
                                                     "\n", "\r\n");
  EXPECT_THAT(targets(text, "mocap/hero/run.bvh"), ElementsAre("Clips/hero bones={4:Head1:b4:Hips1:a};tolerance=1;"));
  EXPECT_THAT(targets(text, "mocap/hero/walk.bvh"),
              ElementsAre("Clips/hero bones={4:Head1:c4:Hips1:a};loop=true;tolerance=0.25;",
                          "Exact bones={4:Head1:c};loop=true;tolerance=0.25;"));
  EXPECT_THAT(targets(text, "s/walk.rhai"), ElementsAre("s write_defaults=true;"));
  EXPECT_THAT(targets(text, "mocap/raw/run.bvh"), IsEmpty());
}

TEST(Manifest, ReportsEveryFaultAtItsLine) {
  EXPECT_THAT(faults_in(R"(otu = "x"
loop = true
cache_megabytes = -1
[[rule]]
sources = "../x"
tolerence = 1
tolerance = "1"
up = "w"
out = "../up"
bones = { Hipps = "a" }
[[rule]]
)"),
              ElementsAre("sinew.toml:1:1: unknown key `otu` [manifest-key] did you mean `out`?",
                          HasSubstr("belongs under a [[rule]]"), HasSubstr("sinew.toml:3:19"),
                          HasSubstr("sinew.toml:5:11: `../x` is outside"),
                          HasSubstr("sinew.toml:6:1: unknown key `tolerence` [manifest-key] did you mean `tolerance`?"),
                          HasSubstr("sinew.toml:7:13: `tolerance` must be a number"),
                          HasSubstr("sinew.toml:8:6: `up` must be one of"), HasSubstr("sinew.toml:9:7"),
                          HasSubstr("did you mean `Hips`?"), HasSubstr("sinew.toml:11:1: this rule has no `sources`")));
  EXPECT_THAT(faults_in("\nout = \"x"), ElementsAre(HasSubstr("sinew.toml:2:")));
  EXPECT_THAT(faults_in("[rule]\nsources = 'a'"), ElementsAre(HasSubstr("double brackets")));
  EXPECT_THAT(faults_in("out = \"a\\new\""), ElementsAre(HasSubstr("write paths with /")));
}

TEST(Manifest, RefusesEndlessNesting) {
  std::string key = "a";
  for (int i = 0; i < 100'000; ++i) key += i % 1000 == 0 ? ".','" : ".a";
  EXPECT_THAT(faults_in(key + " = 1"), ElementsAre(HasSubstr("[limit]")));
  EXPECT_THAT(faults_in("a = " + std::string(100'000, '[')), ElementsAre(HasSubstr("[manifest-syntax]")));
}

}  // namespace
}  // namespace sinew::test
