/* Walks the example character for a second, from C. Usage: player-c examples/locomotion.rhai */
#include <sinew/runtime.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 2) return fputs("Usage: player-c CONTROLLER\n", stderr), 2;
  SinewController* controller = sinew_controller_load(argv[1], NULL);
  SinewAnimator* hero = controller != NULL ? sinew_animator_create(controller, 0) : NULL;
  if (hero == NULL) return fprintf(stderr, "%s\n", sinew_last_error()), 1;

  sinew_set(hero, sinew_find_parameter(controller, "Speed"), 1.4);
  for (int frame = 1; frame <= 60; ++frame) {
    SinewEvent event;
    sinew_update(hero, 1.0F / 60);
    for (int i = 0; sinew_event(hero, i, &event); ++i) printf("%3d  event %s\n", frame, event.function);
  }
  float root[7];
  sinew_root(hero, root);
  printf("%s, and travelled %.1f\n", sinew_state_name(controller, sinew_state(hero, 0).current), root[2]);

  sinew_animator_free(hero);
  sinew_controller_free(controller);
  return 0;
}
