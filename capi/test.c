/* Every function of the C library, from several threads. tests/embedding runs it under valgrind. */

#undef NDEBUG
#include <assert.h>
#include <chamfer.h>
#include <pthread.h>
#include <string.h>

static ChamferSource source(uint32_t stage, const char *text) {
    return (ChamferSource){stage, text, strlen(text), "a"};
}

static void find(void *context, const char *name, bool is_quoted, const char *from,
                 ChamferInclude *reply) {
    assert(is_quoted && strcmp(from, "a") == 0);
    if (strcmp(name, "tint.h") == 0) chamfer_include_found(reply, name, context, strlen(context));
}

static void fails(ChamferResult *result, ChamferStatus status, uint32_t format, const char *words) {
    size_t size = 1, count = 1;
    assert(chamfer_result_status(result) == status &&
           strstr(chamfer_result_log(result, format), words));
    assert(!chamfer_result_code(result, CHAMFER_STAGE_VERTEX, &size) && size == 0);
    assert(!chamfer_result_reflection(result) && !chamfer_result_log(result, 99));
    chamfer_result_variables(result, CHAMFER_KIND_UNIFORM, &count);
    assert(count == 0);
    const ChamferDiagnostic *first = chamfer_result_diagnostics(result, &count);
    assert(count > 0 && first->is_error && *first->code &&
           strstr(chamfer_result_log(result, CHAMFER_LOG_LINES), first->code));
    assert(strstr(chamfer_result_log(result, CHAMFER_LOG_INFO), first->message) &&
           (first->line > 0) == (*first->file != 0));
    chamfer_result_free(result);
}

static void *translate(void *translator) {
    ChamferSource shader =
        source(CHAMFER_STAGE_FRAGMENT,
               "#version 450\n#include \"tint.h\"\n// \xe9t\xe9\nlayout(binding = 3) uniform "
               "sampler2D map;\n"
               "out vec4 color; void main() { color = tint * texture(map, vec2(AT)); }");
    for (int round = 0; round < 5; round++) {
        ChamferResult *result = chamfer_translate(translator, &shader, 1);
        size_t size, count;
        const char *text = chamfer_result_code(result, CHAMFER_STAGE_FRAGMENT, &size);
        assert(chamfer_result_status(result) == CHAMFER_STATUS_OK &&
               !*chamfer_result_log(result, CHAMFER_LOG_INFO));
        assert(strlen(text) == size && strstr(text, "0.25"));
        assert(strstr(chamfer_result_reflection(result), "\"tint\""));
        const ChamferVariable *map = chamfer_result_variables(result, CHAMFER_KIND_SAMPLER, &count);
        assert(count == 1 && map->binding == 3 && map->group == -1 &&
               strcmp(map->type_name, "sampler2D") == 0);
        chamfer_result_free(result);
    }
    return NULL;
}

static void starts_with_initial_values(void) {
    const char *options[] = {"--target=spirv"};
    ChamferTranslator *translator = chamfer_translator_new(options, 1, NULL, NULL, NULL);
    ChamferSource vertex =
        source(CHAMFER_STAGE_VERTEX,
               "#version 120\nuniform float x = 2.0; void main() { gl_Position = vec4(x); }");
    ChamferResult *result = chamfer_translate(translator, &vertex, 1);
    size_t size;
    float x;
    memcpy(&x, chamfer_result_default_block(result, &size), sizeof x);
    assert(size == 16 && x == 2.0f);
    chamfer_result_free(result);
    chamfer_translator_free(translator);
}

static void reflects_a_ray_shader(void) {
    const char *options[] = {"--target=spirv"};
    ChamferTranslator *translator = chamfer_translator_new(options, 1, NULL, NULL, NULL);
    ChamferSource miss =
        source(CHAMFER_STAGE_MISS,
               "#version 460\n#extension GL_EXT_ray_tracing : require\n"
               "layout(set = 1, binding = 2) uniform accelerationStructureEXT scene;\n"
               "layout(shaderRecordEXT) buffer Record { vec4 color; }; void main() {}");
    ChamferResult *result = chamfer_translate(translator, &miss, 1);
    size_t count;
    const ChamferVariable *scene =
        chamfer_result_variables(result, CHAMFER_KIND_ACCELERATION_STRUCTURE, &count);
    assert(count == 1 && scene->group == 1 && scene->binding == 2);
    const ChamferVariable *record =
        chamfer_result_variables(result, CHAMFER_KIND_SHADER_RECORD, &count);
    assert(count == 1 && record->size == 16 && record->binding == -1);
    chamfer_result_free(result);
    chamfer_translator_free(translator);
}

int main(void) {
    assert(CHAMFER_STAGE_VERTEX == 0 && CHAMFER_STAGE_FRAGMENT == 4 && CHAMFER_STAGE_COMPUTE == 5);
    const char *options[] = {"--target=glsl", "-DAT=0.25", "--targte=glsl"};
    ChamferResult *failure;
    assert(*chamfer_version() && !chamfer_translator_new(options, 3, NULL, NULL, NULL));
    assert(!chamfer_translator_new(options, 3, NULL, NULL, &failure));
    fails(failure, CHAMFER_STATUS_WRONG_CALL, CHAMFER_LOG_RICH, "--targte");

    starts_with_initial_values();
    reflects_a_ray_shader();

    ChamferTranslator *translator =
        chamfer_translator_new(options, 2, find, "uniform vec4 tint;", &failure);
    assert(translator && !failure);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert(pthread_create(&threads[i], NULL, translate, translator) == 0);
    for (int i = 0; i < 4; i++) assert(pthread_join(threads[i], NULL) == 0);

    ChamferSource sources[] = {
        source(CHAMFER_STAGE_VERTEX, "varying vec2 at; void main() {}"),
        source(CHAMFER_STAGE_FRAGMENT, "varying lowp vec4 at; void main() { gl_FragColor = at; }"),
        source(CHAMFER_STAGE_VERTEX, "#include \"nothing.h\""),
        source(99, ""),
    };
    ChamferResult *alone = chamfer_link(translator, sources, 1);
    assert(chamfer_result_status(alone) == CHAMFER_STATUS_OK && chamfer_result_reflection(alone));
    fails(chamfer_link(translator, sources, 2), CHAMFER_STATUS_REFUSED, CHAMFER_LOG_INFO,
          "ERROR: 0:1: ");
    fails(chamfer_translate(translator, sources + 2, 1), CHAMFER_STATUS_REFUSED, CHAMFER_LOG_LINES,
          "a:1:10: error: ");
    fails(chamfer_translate(translator, sources + 3, 1), CHAMFER_STATUS_WRONG_CALL,
          CHAMFER_LOG_RICH, "stage 99");
    fails(chamfer_translate(translator, NULL, 0), CHAMFER_STATUS_WRONG_CALL, CHAMFER_LOG_RICH,
          "stages");

    chamfer_translator_free(translator);
    assert(!chamfer_result_code(alone, CHAMFER_STAGE_VERTEX, NULL));
    chamfer_result_free(alone);
    chamfer_result_free(NULL);
    chamfer_translator_free(NULL);
}
