// Walks the example character for three seconds, and makes it jump. Usage: player examples/locomotion.rhai
#include <cstdio>
#include <sinew/runtime.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) return std::fputs("Usage: player CONTROLLER\n", stderr), 2;
  const auto controller = sinew::Controller::load(argv[1]);
  const int head = controller.find_joint("Head");
  std::vector<sinew::Matrix> matrices(controller.joint_count());

  sinew::Animator hero(controller);
  hero.set_float("Speed", 1.4F);
  for (int frame = 1, shown = sinew::k_missing; frame <= 180; ++frame) {
    if (frame == 120) hero.set_trigger("Jump");
    hero.update(1.0F / 60);
    hero.write_matrices(matrices);  // What a renderer would skin with.

    for (int i = 0; i < hero.event_count(); ++i) std::printf("%3d  event %s\n", frame, hero.event(i).function);
    const int state = hero.current_state().state;
    if (state == shown || head == sinew::k_missing) continue;
    std::printf("%3d  %s, with the head at a height of %.1f\n", frame, controller.state_name(state).c_str(),
                matrices[head][7]);
    shown = state;
  }
  std::printf("travelled %.1f\n", hero.root().translation[2]);
} catch (const sinew::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
