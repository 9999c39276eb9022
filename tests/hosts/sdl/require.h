#include <SDL3/SDL.h>
#include <stdlib.h>

// Ends the test unless `condition` holds.
#define REQUIRE(condition)                                                          \
    do {                                                                            \
        if (!(condition)) {                                                         \
            SDL_Log("%s:%d: %s. %s", __FILE__, __LINE__, #condition, SDL_GetError()); \
            exit(1);                                                                \
        }                                                                           \
    } while (0)
