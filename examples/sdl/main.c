// Draws shaders/pennant.vert and pennant.frag, which are written for OpenGL, into a BMP file.

#include <SDL3/SDL.h>
#include <stdlib.h>

#include "scene.h"
#include "shaders.h"

#define FORMAT SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM

// All that SDL asks of a shader is in the header. `NAME` is how its constants start.
#define SHADER(NAME, STAGE)                                  \
    (SDL_GPUShaderCreateInfo) {                              \
        .code = (const Uint8 *)NAME,                         \
        .code_size = NAME##_CODE_SIZE,                       \
        .entrypoint = NAME##_ENTRY_POINT,                    \
        .format = SDL_GPU_SHADERFORMAT_SPIRV,                \
        .stage = STAGE,                                      \
        .num_samplers = NAME##_NUM_SAMPLERS,                 \
        .num_storage_textures = NAME##_NUM_STORAGE_TEXTURES, \
        .num_storage_buffers = NAME##_NUM_STORAGE_BUFFERS,   \
        .num_uniform_buffers = NAME##_NUM_UNIFORM_BUFFERS,   \
    }

static SDL_GPUDevice *device;

static void check(bool has_succeeded) {
    if (!has_succeeded) {
        SDL_Log("%s", SDL_GetError());
        exit(1);
    }
}

static void *checked(void *object) {
    check(object != NULL);
    return object;
}

static SDL_GPUGraphicsPipeline *create_pipeline(void) {
    SDL_GPUShader *vertex = checked(SDL_CreateGPUShader(
        device, &SHADER(SHADERS_PENNANT_VERT_VERTEX, SDL_GPU_SHADERSTAGE_VERTEX)));
    SDL_GPUShader *fragment = checked(SDL_CreateGPUShader(
        device, &SHADER(SHADERS_PENNANT_FRAG_FRAGMENT, SDL_GPU_SHADERSTAGE_FRAGMENT)));
    SDL_GPUVertexBufferDescription buffer = {.pitch = sizeof CORNERS[0]};
    SDL_GPUVertexAttribute position = {.location = SHADERS_PENNANT_VERT_POSITION_LOCATION,
                                       .format = SDL_GPU_VERTEXELEMENTFORMAT_FLOAT2};
    SDL_GPUColorTargetDescription target = {.format = FORMAT};
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = vertex,
        .fragment_shader = fragment,
        .vertex_input_state = {&buffer, 1, &position, 1},
        .rasterizer_state = {.cull_mode = SDL_GPU_CULLMODE_BACK,
                             .front_face = SDL_GPU_FRONTFACE_COUNTER_CLOCKWISE,
                             .enable_depth_clip = true},
        .target_info = {.color_target_descriptions = &target, .num_color_targets = 1},
    };
    SDL_GPUGraphicsPipeline *pipeline = checked(SDL_CreateGPUGraphicsPipeline(device, &info));
    SDL_ReleaseGPUShader(device, vertex);
    SDL_ReleaseGPUShader(device, fragment);
    return pipeline;
}

static SDL_GPUTexture *create_texture(SDL_GPUTextureUsageFlags usage, Uint32 width, Uint32 height) {
    SDL_GPUTextureCreateInfo info = {.format = FORMAT,
                                     .usage = usage,
                                     .width = width,
                                     .height = height,
                                     .layer_count_or_depth = 1,
                                     .num_levels = 1};
    return checked(SDL_CreateGPUTexture(device, &info));
}

static void upload(SDL_GPUCommandBuffer *commands, SDL_GPUBuffer *corners, SDL_GPUTexture *cloth) {
    SDL_GPUTransferBufferCreateInfo info = {.usage = SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD,
                                            .size = sizeof CLOTH + sizeof CORNERS};
    SDL_GPUTransferBuffer *staging = checked(SDL_CreateGPUTransferBuffer(device, &info));
    char *bytes = checked(SDL_MapGPUTransferBuffer(device, staging, false));
    SDL_memcpy(bytes, CLOTH, sizeof CLOTH);
    SDL_memcpy(bytes + sizeof CLOTH, CORNERS, sizeof CORNERS);
    SDL_UnmapGPUTransferBuffer(device, staging);

    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_UploadToGPUTexture(pass, &(SDL_GPUTextureTransferInfo){.transfer_buffer = staging},
                           &(SDL_GPUTextureRegion){cloth, .w = 2, .h = 2, .d = 1}, false);
    SDL_UploadToGPUBuffer(pass, &(SDL_GPUTransferBufferLocation){staging, sizeof CLOTH},
                          &(SDL_GPUBufferRegion){corners, 0, sizeof CORNERS}, false);
    SDL_EndGPUCopyPass(pass);
    SDL_ReleaseGPUTransferBuffer(device, staging);
}

// Each stage has a struct of its own, so `time` is in both.
static void push_uniforms(SDL_GPUCommandBuffer *commands) {
    shaders_pennant_vert_VertexUniforms vertex = {.time = TIME};
    for (int column = 0; column < 3; ++column) {
        SDL_memcpy(vertex.placement[column], PLACEMENT[column], sizeof PLACEMENT[column]);
    }
    SDL_PushGPUVertexUniformData(commands, SHADERS_PENNANT_VERT_VERTEX_UNIFORMS_SLOT, &vertex,
                                 sizeof vertex);

    shaders_pennant_frag_FragmentUniforms fragment = {
        .tint = {TINT[0], TINT[1], TINT[2]},
        .time = TIME,
        .cf_renderArea = {WIDTH, HEIGHT},
    };
    SDL_PushGPUFragmentUniformData(commands, SHADERS_PENNANT_FRAG_FRAGMENT_UNIFORMS_SLOT, &fragment,
                                   sizeof fragment);
}

static void draw(SDL_GPUCommandBuffer *commands, SDL_GPUTexture *target) {
    SDL_GPUGraphicsPipeline *pipeline = create_pipeline();
    SDL_GPUBufferCreateInfo buffer = {.usage = SDL_GPU_BUFFERUSAGE_VERTEX, .size = sizeof CORNERS};
    SDL_GPUBuffer *corners = checked(SDL_CreateGPUBuffer(device, &buffer));
    SDL_GPUTexture *cloth = create_texture(SDL_GPU_TEXTUREUSAGE_SAMPLER, 2, 2);
    SDL_GPUSampler *sampler = checked(SDL_CreateGPUSampler(device, &(SDL_GPUSamplerCreateInfo){0}));
    upload(commands, corners, cloth);
    push_uniforms(commands);

    SDL_GPUColorTargetInfo color = {target, .clear_color.a = 1, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &color, 1, NULL);
    SDL_BindGPUGraphicsPipeline(pass, pipeline);
    SDL_BindGPUVertexBuffers(pass, 0, &(SDL_GPUBufferBinding){corners, 0}, 1);
    SDL_BindGPUFragmentSamplers(pass, SHADERS_PENNANT_FRAG_FRAGMENT_CLOTH_SLOT,
                                &(SDL_GPUTextureSamplerBinding){cloth, sampler}, 1);
    SDL_DrawGPUPrimitives(pass, 3, 1, 0, 0);
    SDL_EndGPURenderPass(pass);

    // SDL keeps these until the commands have run.
    SDL_ReleaseGPUSampler(device, sampler);
    SDL_ReleaseGPUTexture(device, cloth);
    SDL_ReleaseGPUBuffer(device, corners);
    SDL_ReleaseGPUGraphicsPipeline(device, pipeline);
}

static void submit_and_save(SDL_GPUCommandBuffer *commands, SDL_GPUTexture *target,
                            const char *path) {
    SDL_GPUTransferBufferCreateInfo info = {.usage = SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD,
                                            .size = WIDTH * HEIGHT * 4};
    SDL_GPUTransferBuffer *staging = checked(SDL_CreateGPUTransferBuffer(device, &info));
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    SDL_DownloadFromGPUTexture(pass,
                               &(SDL_GPUTextureRegion){target, .w = WIDTH, .h = HEIGHT, .d = 1},
                               &(SDL_GPUTextureTransferInfo){.transfer_buffer = staging});
    SDL_EndGPUCopyPass(pass);
    check(SDL_SubmitGPUCommandBuffer(commands) && SDL_WaitForGPUIdle(device));

    void *pixels = checked(SDL_MapGPUTransferBuffer(device, staging, false));
    SDL_Surface *picture =
        checked(SDL_CreateSurfaceFrom(WIDTH, HEIGHT, SDL_PIXELFORMAT_RGBA32, pixels, WIDTH * 4));
    check(SDL_SaveBMP(picture, path));
    SDL_DestroySurface(picture);
    SDL_UnmapGPUTransferBuffer(device, staging);
    SDL_ReleaseGPUTransferBuffer(device, staging);
}

int main(int argc, char **argv) {
    check(SDL_Init(SDL_INIT_VIDEO));
    device = checked(SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, true, NULL));
    SDL_GPUTexture *target = create_texture(SDL_GPU_TEXTUREUSAGE_COLOR_TARGET, WIDTH, HEIGHT);
    SDL_GPUCommandBuffer *commands = checked(SDL_AcquireGPUCommandBuffer(device));
    draw(commands, target);
    submit_and_save(commands, target, argc > 1 ? argv[1] : "pennant.bmp");
    SDL_ReleaseGPUTexture(device, target);
    SDL_DestroyGPUDevice(device);
    SDL_Quit();
}
