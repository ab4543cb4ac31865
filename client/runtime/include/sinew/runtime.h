/* Plays Animator Controllers without an engine: the C face of <sinew/runtime.hpp>, whose rules hold here too.
 *
 * Text is UTF-8. A function that can fail returns null or 0, and sinew_last_error then says why. None lets an exception
 * out. Only the functions that free, and arguments that say so, take a null pointer. */
#ifndef SINEW_RUNTIME_H
#define SINEW_RUNTIME_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct SinewController SinewController;
typedef struct SinewClip SinewClip;
typedef struct SinewAnimator SinewAnimator;

typedef struct SinewState {
  int32_t current; /* -1 before the first update. */
  int32_t next;    /* -1 outside a transition. */
  double normalized_time;
  float progress; /* Of the transition. */
} SinewState;

typedef struct SinewEvent {
  const char* function;
  const char* text;
  float number;
  int32_t integer;
  int32_t layer;
  float weight;
} SinewEvent;

/* The calling thread's latest. Valid until its next failure. */
const char* sinew_last_error(void);

/* `model` may be null. An animator keeps what it needs, so a controller or a clip can be freed at any time. */
SinewController* sinew_controller_load(const char* path, const char* model);
void sinew_controller_free(SinewController* controller);
const char* sinew_controller_warnings(const SinewController* controller);

/* Each gives -1 if there is none, which the other functions ignore. */
int32_t sinew_find_parameter(const SinewController* controller, const char* name);
int32_t sinew_find_layer(const SinewController* controller, const char* name);
int32_t sinew_find_state(const SinewController* controller, const char* name);
int32_t sinew_find_joint(const SinewController* controller, const char* name);
int32_t sinew_find_property(const SinewController* controller, const char* path, const char* property);
int32_t sinew_joint_count(const SinewController* controller);
const char* sinew_state_name(const SinewController* controller, int32_t state); /* Null if there is none. */

SinewAnimator* sinew_animator_create(const SinewController* controller, int32_t is_follower);
void sinew_animator_free(SinewAnimator* animator);
int32_t sinew_reload(SinewAnimator* animator, const SinewController* rebuilt);

/* For any type of parameter: a bool or a trigger is 0 or 1. */
void sinew_set(SinewAnimator* animator, int32_t parameter, double value);
double sinew_get(const SinewAnimator* animator, int32_t parameter);
void sinew_set_layer_weight(SinewAnimator* animator, int32_t layer, float weight);
void sinew_cross_fade(SinewAnimator* animator, int32_t state, float seconds, float normalized_time);

int32_t sinew_update(SinewAnimator* animator, float seconds);
SinewState sinew_state(const SinewAnimator* animator, int32_t layer);
float sinew_property(const SinewAnimator* animator, int32_t property);

/* Sixteen floats a joint, row by row; `joint_count` is how many there is room for. */
int32_t sinew_write_matrices(const SinewAnimator* animator, float* matrices, size_t joint_count);

/* The sum of all root motion: a translation, then a rotation as x, y, z and w. */
void sinew_root(const SinewAnimator* animator, float root[7]);

/* Puts the character there, in the same form. Effects answer to the move. */
void sinew_set_root(SinewAnimator* animator, const float root[7]);

/* For the effects that the controller's script gives it, each by its number. */
void sinew_enable_chain(SinewAnimator* animator, int32_t chain, int32_t is_enabled);
void sinew_set_ik_goal(SinewAnimator* animator, int32_t limb, const float position[3], float weight);
void sinew_pause_legs(SinewAnimator* animator, int32_t are_paused);

/* The events of the last update, from number 0 until it returns 0. */
int32_t sinew_event(const SinewAnimator* animator, int32_t number, SinewEvent* event);

/* An authority's changes, or a snapshot. The bytes last until the animator's next message. */
const void* sinew_write_message(SinewAnimator* animator, int32_t is_snapshot, size_t* size);
int32_t sinew_follow(SinewAnimator* animator, const void* message, size_t size);

/* `name` may be null if the file has one clip. */
SinewClip* sinew_clip_load(const char* path, const char* name);
void sinew_clip_free(SinewClip* clip);

/* A null clip removes the overlay. `mask` is a null-terminated list of body parts and joints, or null. */
int32_t sinew_set_overlay(SinewAnimator* animator, int32_t overlay, const SinewClip* clip, const char* const* mask);
void sinew_control_overlay(SinewAnimator* animator, int32_t overlay, float weight, float speed);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
