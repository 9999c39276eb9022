/* chamfer: checks GLSL and translates it. cbindgen writes this file from capi/src.
 *
 * Every function may be called from any thread, on the same object from several at once. No panic leaves one.
 * A pointer may be NULL only where its function says so. Strings are UTF-8, and none is kept after a call. */

#ifndef CHAMFER_H
#define CHAMFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended.
typedef enum ChamferStatus {
  // It is done, perhaps with warnings.
  CHAMFER_STATUS_OK,
  // The shaders were rejected.
  CHAMFER_STATUS_REFUSED,
  // An option or an argument is wrong.
  CHAMFER_STATUS_WRONG_CALL,
  // chamfer itself failed, which is a bug. The translator can still be used.
  CHAMFER_STATUS_FAULT,
} ChamferStatus;

// A stage of the pipeline.
typedef enum ChamferStage {
  CHAMFER_STAGE_VERTEX = 0,
  CHAMFER_STAGE_TESS_CONTROL = 1,
  CHAMFER_STAGE_TESS_EVALUATION = 2,
  CHAMFER_STAGE_GEOMETRY = 3,
  CHAMFER_STAGE_FRAGMENT = 4,
  CHAMFER_STAGE_COMPUTE = 5,
  CHAMFER_STAGE_TASK = 6,
  CHAMFER_STAGE_MESH = 7,
  CHAMFER_STAGE_RAY_GEN = 8,
  CHAMFER_STAGE_ANY_HIT = 9,
  CHAMFER_STAGE_CLOSEST_HIT = 10,
  CHAMFER_STAGE_MISS = 11,
  CHAMFER_STAGE_INTERSECTION = 12,
  CHAMFER_STAGE_CALLABLE = 13,
} ChamferStage;

// A list of the interface.
typedef enum ChamferKind {
  // The inputs of the vertex shader.
  CHAMFER_KIND_ATTRIBUTE,
  // The outputs of the fragment shader.
  CHAMFER_KIND_OUTPUT,
  // The uniforms outside blocks that are not opaque.
  CHAMFER_KIND_UNIFORM,
  // Samplers and textures.
  CHAMFER_KIND_SAMPLER,
  // Images and subpass inputs.
  CHAMFER_KIND_IMAGE,
  // Uniform blocks. For a target without loose uniforms, the first is `gl_uniforms`, which holds
  // them.
  CHAMFER_KIND_UNIFORM_BLOCK,
  // Storage blocks.
  CHAMFER_KIND_STORAGE_BLOCK,
  // Acceleration structures.
  CHAMFER_KIND_ACCELERATION_STRUCTURE,
  // A ray shader's `shaderRecordEXT` block.
  CHAMFER_KIND_SHADER_RECORD,
} ChamferKind;

// How a log shows diagnostics.
typedef enum ChamferLog {
  // With their lines of source.
  CHAMFER_LOG_RICH,
  // `a.frag:14:20: error: ... [syntax]`
  CHAMFER_LOG_LINES,
  // As `glGetShaderInfoLog` does: `ERROR: 0:14: ...`
  CHAMFER_LOG_INFO,
} ChamferLog;

// Where an includer puts the file that it finds.
typedef struct ChamferInclude ChamferInclude;

// The code, the log and the reflection of one call. Every pointer into it is good until it is
// freed.
typedef struct ChamferResult ChamferResult;

// A set of options, with the memory that translations reuse. Threads that share one run in
// parallel.
typedef struct ChamferTranslator ChamferTranslator;

// Looks for `#include "name"`, or without `is_quoted` for `#include <name>`, in the file that is
// called `from`. If there is such a file, it calls `chamfer_include_found` on `reply` before it
// returns. It must not throw.
typedef void (*ChamferIncluder)(void *context,
                                const char *name,
                                bool is_quoted,
                                const char *from,
                                struct ChamferInclude *reply);

// The text of one stage.
typedef struct ChamferSource {
  // A `ChamferStage`.
  uint32_t stage;
  // Its bytes. They need no NUL.
  const char *text;
  // How many there are.
  size_t length;
  // What diagnostics call it, and where `#include "..."` looks first. It may be NULL.
  const char *name;
} ChamferSource;

// An error or a warning.
typedef struct ChamferDiagnostic {
  // A stable name for its kind, such as "undeclared" (see `docs/translating/diagnostics.md`).
  const char *code;
  // What is wrong.
  const char *message;
  // Its file. It is empty, and the line and the column are 0, if it has no place.
  const char *file;
  // Its line, from 1.
  int64_t line;
  // Its column in characters, from 1.
  size_t column;
  // 1 for an error, and 0 for a warning.
  uint32_t is_error;
} ChamferDiagnostic;

// An entry of the interface. A number that does not apply, or that the driver chooses, is -1.
typedef struct ChamferVariable {
  // Its name in the source, such as "lights[2].color".
  const char *name;
  // Its name in the output.
  const char *output_name;
  // Such as "vec3". For a block it is empty.
  const char *type_name;
  // Its length; 1 if it is no array, and 0 if the host decides.
  uint32_t array_size;
  // Its first location.
  int64_t location;
  // Its descriptor set or bind group.
  int64_t group;
  // Its binding.
  int64_t binding;
  // The binding of its sampler, where the target splits combined samplers.
  int64_t sampler_binding;
  // Its byte offset in `gl_uniforms`.
  int64_t offset;
  // A block's bytes.
  int64_t size;
} ChamferVariable;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// chamfer's version, such as "0.1.0".
const char *chamfer_version(void);

// Makes a translator for `count` options in the words of the command: "--target=spirv",
// "-DLIGHTS=4", "--spec=webgl2".
//
// If `includer` is NULL, includes are read from files. Otherwise it finds them, and is given
// `context`. If an option is wrong, the translator is NULL, and `*failure` is a result that says
// why, unless `failure` is NULL.
//
// # Safety
// `options` holds `count` strings. `includer` may be called with `context` on any thread that
// translates.
struct ChamferTranslator *chamfer_translator_new(const char *const *options,
                                                 size_t count,
                                                 ChamferIncluder includer,
                                                 void *context,
                                                 struct ChamferResult **failure);

// Frees a translator, or does nothing for NULL. Its results live on.
//
// # Safety
// No thread uses it any more.
void chamfer_translator_free(struct ChamferTranslator *translator);

// Translates one shader, or links and translates the `count` stages of a program. The result is
// never NULL.
//
// # Safety
// `sources` holds `count` sources, each as `ChamferSource` says.
struct ChamferResult *chamfer_translate(const struct ChamferTranslator *translator,
                                        const struct ChamferSource *sources,
                                        size_t count);

// Checks one shader, or links the stages of a program, and writes no code. The result is never
// NULL.
//
// # Safety
// As for `chamfer_translate`.
struct ChamferResult *chamfer_link(const struct ChamferTranslator *translator,
                                   const struct ChamferSource *sources,
                                   size_t count);

// The errors and warnings that the log shows. `count` gets how many there are.
const struct ChamferDiagnostic *chamfer_result_diagnostics(const struct ChamferResult *result, size_t *count);

// Copies a file's text, and its name. `#pragma once` goes by the name, so one file should always
// get one.
//
// # Safety
// `text` holds `length` bytes, and `name` is a string.
void chamfer_include_found(struct ChamferInclude *reply, const char *name, const char *text, size_t length);

// How the call ended.
enum ChamferStatus chamfer_result_status(const struct ChamferResult *result);

// The code of a `ChamferStage`, or NULL if there is none. Unless `size` is NULL, it gets the
// number of bytes.
//
// SPIR-V is aligned for `uint32_t`. A text has a NUL after it, which `size` does not count.
const void *chamfer_result_code(const struct ChamferResult *result, uint32_t stage, size_t *size);

// The errors and warnings, as a `ChamferLog` says. Without any it is empty. It is NULL for an
// unknown format.
const char *chamfer_result_log(const struct ChamferResult *result, uint32_t format);

// The whole interface as JSON (see `docs/hosting/reflection.md`), or NULL after a failure.
const char *chamfer_result_reflection(const struct ChamferResult *result);

// The first contents of the buffer `gl_uniforms`, with the initial values of the uniforms. `size`
// gets the number of bytes, which is 0 if there is no such buffer.
const void *chamfer_result_default_block(const struct ChamferResult *result, size_t *size);

// Frees a result, or does nothing for NULL.
//
// # Safety
// No thread uses it any more.
void chamfer_result_free(struct ChamferResult *result);

// The entries of a `ChamferKind`. `count` gets how many there are, which after a failure is 0.
const struct ChamferVariable *chamfer_result_variables(const struct ChamferResult *result,
                                                       uint32_t kind,
                                                       size_t *count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CHAMFER_H */
