#include "worker/rig/curve.hpp"

#include <cmath>

#include "tests/support/support.hpp"

namespace sinew::test {
namespace {

constexpr float k_rate = 60;

double worst_error(std::span<const rig::FrameKey> keys, const std::vector<float>& samples) {
  double worst = std::abs(keys.back().value - samples.back());
  for (size_t k = 0; k + 1 < keys.size(); ++k) {
    const auto& [a, b] = std::tie(keys[k], keys[k + 1]);
    const double frames = b.frame - a.frame;
    for (uint32_t frame = a.frame; frame < b.frame; ++frame) {
      const double u = (frame - a.frame) / frames;
      const double value = (1 + 2 * u) * (1 - u) * (1 - u) * a.value + u * u * (3 - 2 * u) * b.value +
                           frames / k_rate * u * (1 - u) * ((1 - u) * a.slope - u * b.slope);
      worst = std::max(worst, std::abs(value - samples[frame]));
    }
  }
  return worst;
}

TEST(CurveReducer, KeepsItsBoundOnAnyCurve) {
  Random random(2);
  rig::CurveReducer reducer;
  for (int round = 0; round < 600; ++round) {
    const double speed = std::pow(10, random.between(-3, 0));
    const double noise = std::pow(10, random.between(-6, -1));
    const auto tolerance = static_cast<float>(std::pow(10, random.between(-4, -1)));
    std::vector<float> samples(round < 40 ? round + 1 : 1 + random.below(900));
    double level = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
      if (random.below(200) == 0) level = random.between(-2, 2);
      samples[i] = static_cast<float>(level + std::sin(speed * static_cast<double>(i)) + random.between(0, noise));
    }
    const auto keys = reducer.reduce({&samples, 1}, {k_rate, tolerance});
    ASSERT_EQ(keys.front().frame, 0);
    ASSERT_EQ(keys.back().frame, samples.size() - 1);
    ASSERT_LE(worst_error(keys, samples), tolerance + 5e-6) << "round " << round;
  }
}

TEST(CurveReducer, NeedsFewKeysForSmoothMotion) {
  std::vector<float> line;
  std::vector<float> wave;
  for (int i = 0; i < 1000; ++i) {
    line.push_back(0.01F * static_cast<float>(i));
    wave.push_back(std::sin(0.02F * static_cast<float>(i)));
  }
  rig::CurveReducer reducer;
  EXPECT_EQ(reducer.reduce({&line, 1}, {k_rate, 0.002F}).size(), 2);
  EXPECT_LE(reducer.reduce({&wave, 1}, {k_rate, 0.002F}).size(), 22);
}

TEST(CurveReducer, KeepsEveryFrameWithCentralSlopesAtToleranceZero) {
  rig::CurveReducer reducer;
  std::vector<float> slopes;
  for (const rig::FrameKey& key : reducer.reduce(std::array{std::vector<float>{0, 1, 4, 4}}, {10, 0}))
    slopes.push_back(key.slope);
  EXPECT_THAT(slopes, ElementsAre(10, 20, 15, 0));
}

}  // namespace
}  // namespace sinew::test
