/* Translates a WebGL program to SPIR-V, and lists what a host must feed it.
 *
 *     cc translate.c $(pkg-config --cflags --libs chamfer) -o translate */

#include <chamfer.h>
#include <stdio.h>
#include <string.h>

static const char vertex[] = "attribute vec4 position; uniform mat4 camera; varying vec2 at;\n"
                             "void main() { at = position.xy; gl_Position = camera * position; }\n";
static const char fragment[] =
    "precision mediump float; uniform sampler2D map; uniform vec4 tint; varying vec2 at;\n"
    "void main() { gl_FragColor = tint * texture2D(map, at); }\n";

int main(void) {
    const char *options[] = {"--spec=webgl1", "--target=spirv"};
    ChamferResult *result;
    ChamferTranslator *translator = chamfer_translator_new(options, 2, NULL, NULL, &result);
    if (translator) {
        ChamferSource sources[] = {
            {CHAMFER_STAGE_VERTEX, vertex, strlen(vertex), "sprite.vert"},
            {CHAMFER_STAGE_FRAGMENT, fragment, strlen(fragment), "sprite.frag"},
        };
        result = chamfer_translate(translator, sources, 2);
    }
    fputs(chamfer_result_log(result, CHAMFER_LOG_RICH), stderr);

    ChamferStatus status = chamfer_result_status(result);
    if (status == CHAMFER_STATUS_OK) {
        size_t size, count;
        const uint32_t *words =
            (const uint32_t *)chamfer_result_code(result, CHAMFER_STAGE_FRAGMENT, &size);
        printf("the fragment shader has %zu bytes, and starts with 0x%08x\n", size, words[0]);

        const ChamferVariable *uniforms =
            chamfer_result_variables(result, CHAMFER_KIND_UNIFORM, &count);
        for (size_t i = 0; i < count; i++)
            printf("%s %s is at byte %d\n", uniforms[i].type_name, uniforms[i].name,
                   (int)uniforms[i].offset);
    }
    chamfer_result_free(result);
    chamfer_translator_free(translator);
    return status;
}
