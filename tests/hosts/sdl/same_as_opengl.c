// Draws the scene of examples/sdl on OpenGL, from the sources as they are, and compares it with the
// example's picture. The arguments are the two shaders and that picture.

#include <SDL3/SDL.h>
#include <SDL3/SDL_opengles2.h>

#include "scene.h"
#include "require.h"

// Desktop OpenGL has these functions too, with the same types.
#define GL(name) ((__typeof__(&gl##name))SDL_GL_GetProcAddress("gl" #name))

static void attach(GLuint program, GLenum stage, const char *path) {
    const char *source = SDL_LoadFile(path, NULL);
    REQUIRE(source);
    GLuint shader = GL(CreateShader)(stage);
    GL(ShaderSource)(shader, 1, &source, NULL);
    GL(CompileShader)(shader);
    GL(AttachShader)(program, shader);
}

static void draw(const char *vertex, const char *fragment) {
    GLuint program = GL(CreateProgram)();
    attach(program, GL_VERTEX_SHADER, vertex);
    attach(program, GL_FRAGMENT_SHADER, fragment);
    GL(LinkProgram)(program);
    GL(UseProgram)(program);
    GL(UniformMatrix3fv)(GL(GetUniformLocation)(program, "placement"), 1, false, PLACEMENT[0]);
    GL(Uniform3fv)(GL(GetUniformLocation)(program, "tint"), 1, TINT);
    GL(Uniform1f)(GL(GetUniformLocation)(program, "time"), TIME);
    GL(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, CLOTH);
    GL(TexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    GL(TexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    GL(VertexAttribPointer)(0, 2, GL_FLOAT, false, 0, CORNERS);
    GL(EnableVertexAttribArray)(0);
    GL(Enable)(GL_CULL_FACE);
    GL(Clear)(GL_COLOR_BUFFER_BIT);
    GL(DrawArrays)(GL_TRIANGLES, 0, 3);
    REQUIRE(GL(GetError)() == GL_NO_ERROR);
}

// How many pixels of `picture` are not those of `rows`, which run up it unless `is_flipped`.
static int differences(SDL_Surface *picture, Uint8 rows[HEIGHT][WIDTH][4], bool is_flipped) {
    int count = 0;
    for (int y = 0; y < HEIGHT; ++y) {
        for (int x = 0; x < WIDTH; ++x) {
            const Uint8 *expected = rows[is_flipped ? y : HEIGHT - 1 - y][x];
            Uint8 red, green, blue;
            REQUIRE(SDL_ReadSurfacePixel(picture, x, y, &red, &green, &blue, NULL));
            count += SDL_abs(red - expected[0]) > 1 || SDL_abs(green - expected[1]) > 1 ||
                     SDL_abs(blue - expected[2]) > 1;
        }
    }
    return count;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 4 && SDL_Init(SDL_INIT_VIDEO));
    SDL_Window *window = SDL_CreateWindow("", WIDTH, HEIGHT, SDL_WINDOW_OPENGL);
    REQUIRE(window && SDL_GL_CreateContext(window));
    draw(argv[1], argv[2]);
    static Uint8 rows[HEIGHT][WIDTH][4];
    GL(ReadPixels)(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, rows);

    SDL_Surface *picture = SDL_LoadBMP(argv[3]);
    REQUIRE(picture);
    int upright = differences(picture, rows, false);
    int flipped = differences(picture, rows, true);
    SDL_Log("%d pixels differ from OpenGL's, and %d if it is flipped", upright, flipped);
    // The two APIs may break a tie on an edge in different ways.
    REQUIRE(upright <= 4 && flipped > WIDTH * HEIGHT / 4);
}
