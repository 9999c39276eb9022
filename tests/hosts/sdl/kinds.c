// Runs kinds.comp through SDL. Each slot and each struct comes from the generated header.

#include "require.h"
#include "shaders.h"

#define COMPUTE(name) SHADERS_KINDS_COMP_COMPUTE_##name

static SDL_GPUDevice *device;
static SDL_GPUCopyPass *copies;

static SDL_GPUTransferBuffer *staged(const void *bytes, Uint32 size) {
    SDL_GPUTransferBufferCreateInfo info = {SDL_GPU_TRANSFERBUFFERUSAGE_UPLOAD, size, 0};
    SDL_GPUTransferBuffer *staging = SDL_CreateGPUTransferBuffer(device, &info);
    REQUIRE(staging);
    SDL_memcpy(SDL_MapGPUTransferBuffer(device, staging, false), bytes, size);
    SDL_UnmapGPUTransferBuffer(device, staging);
    return staging;
}

static SDL_GPUTexture *texel(SDL_GPUTextureUsageFlags usage, float value) {
    SDL_GPUTextureCreateInfo info = {.format = SDL_GPU_TEXTUREFORMAT_R32_FLOAT,
                                     .usage = usage,
                                     .width = 1,
                                     .height = 1,
                                     .layer_count_or_depth = 1,
                                     .num_levels = 1};
    SDL_GPUTexture *texture = SDL_CreateGPUTexture(device, &info);
    REQUIRE(texture);
    SDL_GPUTextureTransferInfo source = {.transfer_buffer = staged(&value, sizeof value)};
    SDL_UploadToGPUTexture(copies, &source,
                           &(SDL_GPUTextureRegion){texture, .w = 1, .h = 1, .d = 1}, false);
    return texture;
}

static SDL_GPUBuffer *buffer(SDL_GPUBufferUsageFlags usage, const void *bytes, Uint32 size) {
    SDL_GPUBuffer *buffer = SDL_CreateGPUBuffer(device, &(SDL_GPUBufferCreateInfo){usage, size, 0});
    REQUIRE(buffer);
    SDL_UploadToGPUBuffer(copies, &(SDL_GPUTransferBufferLocation){staged(bytes, size), 0},
                          &(SDL_GPUBufferRegion){buffer, 0, size}, false);
    return buffer;
}

static SDL_GPUComputePipeline *create_pipeline(void) {
    SDL_GPUComputePipelineCreateInfo info = {
        .code = (const Uint8 *)SHADERS_KINDS_COMP_COMPUTE,
        .code_size = COMPUTE(CODE_SIZE),
        .entrypoint = COMPUTE(ENTRY_POINT),
        .format = SDL_GPU_SHADERFORMAT_SPIRV,
        .num_samplers = COMPUTE(NUM_SAMPLERS),
        .num_readonly_storage_textures = COMPUTE(NUM_READONLY_STORAGE_TEXTURES),
        .num_readonly_storage_buffers = COMPUTE(NUM_READONLY_STORAGE_BUFFERS),
        .num_readwrite_storage_textures = COMPUTE(NUM_READWRITE_STORAGE_TEXTURES),
        .num_readwrite_storage_buffers = COMPUTE(NUM_READWRITE_STORAGE_BUFFERS),
        .num_uniform_buffers = COMPUTE(NUM_UNIFORM_BUFFERS),
        .threadcount_x = SHADERS_KINDS_COMP_WORK_GROUP_SIZE_X,
        .threadcount_y = SHADERS_KINDS_COMP_WORK_GROUP_SIZE_Y,
        .threadcount_z = SHADERS_KINDS_COMP_WORK_GROUP_SIZE_Z,
    };
    SDL_GPUComputePipeline *pipeline = SDL_CreateGPUComputePipeline(device, &info);
    REQUIRE(pipeline);
    return pipeline;
}

static void push_uniforms(SDL_GPUCommandBuffer *commands) {
    shaders_kinds_comp_ComputeUniforms loose;
    SDL_memcpy(&loose, SHADERS_KINDS_COMP_COMPUTE_UNIFORMS_INITIAL_BYTES, sizeof loose);
    loose.loose[1].color[2] = 7;
    loose.loose[1].weights[1][0] = 8;
    SDL_PushGPUComputeUniformData(commands, COMPUTE(UNIFORMS_SLOT), &loose, sizeof loose);
    shaders_kinds_comp_Scene scene = {.is_on = true, .turn[2][1] = 4, .sun.weights[1][0] = 5};
    SDL_PushGPUComputeUniformData(commands, COMPUTE(SCENE_SLOT), &scene, sizeof scene);
}

int main(void) {
    REQUIRE(SDL_Init(SDL_INIT_VIDEO));
    REQUIRE(device = SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, true, NULL));
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(device);

    copies = SDL_BeginGPUCopyPass(commands);
    SDL_GPUSampler *sampler = SDL_CreateGPUSampler(device, &(SDL_GPUSamplerCreateInfo){0});
    SDL_GPUTextureSamplerBinding maps[] = {{texel(SDL_GPU_TEXTUREUSAGE_SAMPLER, 2), sampler},
                                           {texel(SDL_GPU_TEXTUREUSAGE_SAMPLER, 1), sampler}};
    SDL_GPUTexture *loaded = texel(SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_READ, 2);
    SDL_GPUTexture *written = texel(SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_WRITE, 0);
    struct {
        shaders_kinds_comp_Lamps start;
        shaders_kinds_comp_LampsElement elements[3];
    } contents = {.start.count = 3, .elements[2].weights[1] = 6};
    SDL_GPUBuffer *lamps =
        buffer(SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_READ, &contents, sizeof contents);
    shaders_kinds_comp_FoundElement zeros[8] = {0};
    SDL_GPUBuffer *found = buffer(SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE, zeros, sizeof zeros);
    SDL_GPUBuffer *runs = buffer(SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE, &(Uint32){41}, 4);
    SDL_EndGPUCopyPass(copies);

    push_uniforms(commands);
    SDL_GPUStorageBufferReadWriteBinding outputs[] = {
        [COMPUTE(FOUND_SLOT)] = {.buffer = found},
        [COMPUTE(COUNTERS0_SLOT)] = {.buffer = runs},
    };
    SDL_GPUStorageTextureReadWriteBinding image = {.texture = written};
    SDL_GPUComputePass *pass = SDL_BeginGPUComputePass(commands, &image, 1, outputs, 2);
    SDL_BindGPUComputePipeline(pass, create_pipeline());
    SDL_BindGPUComputeSamplers(pass, COMPUTE(MAPS_SLOT), maps, 2);
    SDL_BindGPUComputeStorageTextures(pass, COMPUTE(LOADED_SLOT), &loaded, 1);
    SDL_BindGPUComputeStorageBuffers(pass, COMPUTE(LAMPS_SLOT), &lamps, 1);
    SDL_DispatchGPUCompute(pass, 1, 1, 1);
    SDL_EndGPUComputePass(pass);

    struct Results {
        float numbers[9];
        Uint32 runs;
    } *results;
    SDL_GPUTransferBufferCreateInfo info = {SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, sizeof *results,
                                            0};
    SDL_GPUTransferBuffer *staging = SDL_CreateGPUTransferBuffer(device, &info);
    copies = SDL_BeginGPUCopyPass(commands);
    SDL_DownloadFromGPUBuffer(copies, &(SDL_GPUBufferRegion){found, 0, 32},
                              &(SDL_GPUTransferBufferLocation){staging, 0});
    SDL_DownloadFromGPUTexture(copies, &(SDL_GPUTextureRegion){written, .w = 1, .h = 1, .d = 1},
                               &(SDL_GPUTextureTransferInfo){staging, .offset = 32});
    SDL_DownloadFromGPUBuffer(copies, &(SDL_GPUBufferRegion){runs, 0, 4},
                              &(SDL_GPUTransferBufferLocation){staging, 36});
    SDL_EndGPUCopyPass(copies);
    REQUIRE(SDL_SubmitGPUCommandBuffer(commands) && SDL_WaitForGPUIdle(device));

    results = SDL_MapGPUTransferBuffer(device, staging, false);
    for (int position = 0; position < 9; ++position) {
        REQUIRE(results->numbers[position] == position + 1);
    }
    REQUIRE(results->runs == 42);
    SDL_Log("each kind of resource arrives");
}
