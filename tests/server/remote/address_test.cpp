#include "server/remote/address.hpp"

#include "server/build/job_spec.hpp"
#include "tests/support/effects.hpp"

namespace sinew::test {
namespace {

using remote::Address;

TEST(Addresses, OnlyLoopbackGoesWithoutTls) {
  for (const char* text : {"127.0.0.1:1", "127.8.8.8:65535", "LocalHost:80", "[::1]:80"})
    EXPECT_FALSE(Address::parse(text)->needs_tls()) << text;
  for (const char* text : {"tls://127.0.0.1:1", "0.0.0.0:1", "[::]:1", "192.0.2.1:1", "127.0.0.1.example:1",
                           "localhost.example:1", "127.1:1", "unix:1"})
    EXPECT_TRUE(Address::parse(text)->needs_tls()) << text;
  for (const char* text : {"", "host", ":1", "host:", "host:65536", "host:1/", "unix:/tmp/a:1", "dns:///a:1", "a@b:1",
                           "::1:80", "http://a:1"})
    EXPECT_FALSE(Address::parse(text)) << text;
  EXPECT_EQ(Address::parse("tls://Cache.Example:443")->text(), "cache.example:443");
}

TEST(JobSpecs, CarryEveryKindOfOptionAndItsLine) {
  const google::protobuf::LogSilencer quiet;
  jobs::Job job{jobs::JobKind::conversion, "a/b.fbx", {}, true, "x@y"};
  const Settings settings = {{"loop", true},
                             {"tolerance", 0.1},
                             {"target", "t.glb"},
                             {"bones", jobs::NameTable{{"Hips", "p"}, {"Jaw", ""}}},
                             {"library", jobs::TextList{"c.glb", "d.glb"}},
                             {"bounds", jobs::NumberList{0, 0, 0, 1, 2, 3}},
                             {"ik", entries("ik", {"Hand,goal=1 2 3", "Foot,weight=0"})}};
  for (const auto& [name, value] : settings) job.options.set(*jobs::find_option(name), value, {"sinew.toml", 7, 2});
  v1::JobSpec spec = build::to_spec(job);
  EXPECT_EQ(build::job_of(spec).identity(), job.identity());
  EXPECT_EQ(to_string(build::job_of(spec).options.origin_of("ik", "")), "sinew.toml:7:2");

  Random random(1);
  size_t refused = 0;
  for (int i = 0; i < 3000; ++i) {
    v1::JobSpec damaged;
    if (damaged.ParseFromString(random.damage(spec.SerializeAsString())))
      refused += fault_of([&] { build::job_of(damaged).identity(); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 10);
}

}  // namespace
}  // namespace sinew::test
