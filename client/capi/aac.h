/* Evaluates Rhai scripts into Animator As Crab's JSON, with the same functions as that project's libaac.
 *
 * A context is for one thread at a time; separate contexts can be used at once. All text is UTF-8. Every function
 * accepts null pointers, and none lets an exception out. */
#ifndef SINEW_AAC_H
#define SINEW_AAC_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

#define AAC_API __attribute__((visibility("default")))

typedef struct AacContext AacContext; /* NOLINT(modernize-use-using) */

/* Null if there is no memory. */
AAC_API AacContext* aac_create(void);

/* Runs and validates a script, given as text, and replaces the context's controller with the result. Returns 0 on
 * success. The script has no files, so it cannot import. */
AAC_API int32_t aac_eval_rhai(AacContext* context, const char* script);

/* Free the result with aac_free_string. Null, with an error set, unless the last evaluation succeeded. */
AAC_API char* aac_to_json(AacContext* context);

/* Every error of the last call, or null if it succeeded. Valid until the next call with this context. */
AAC_API const char* aac_last_error(AacContext* context);

AAC_API void aac_free_string(char* text);
AAC_API void aac_destroy(AacContext* context);

#ifdef __cplusplus
}
#endif

#endif
