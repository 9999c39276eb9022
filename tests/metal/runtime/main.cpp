// Loads the entry point that the argument names, and runs each group of invocations.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

#include "runtime.h"

constexpr unsigned SECONDS_TO_RUN = 30;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    exit(1);
}

void read_bytes(void *bytes, size_t count) {
    if (fread(bytes, 1, count, stdin) != count) fail("the input ends early");
}

void write_bytes(const void *bytes, size_t count) { fwrite(bytes, 1, count, stdout); }

uint32_t read_word() {
    uint32_t word;
    read_bytes(&word, sizeof word);
    return word;
}

void write_word(uint32_t word) { write_bytes(&word, sizeof word); }

int main(int count, char **arguments) {
    if (count != 2) fail("name one library");
    alarm(SECONDS_TO_RUN);
    // Loading the library computes its variables, which may read the function constants.
    read_resources();
    void *library = dlopen(arguments[1], RTLD_NOW);
    if (!library) fail("%s", dlerror());
    auto entry_point = (void (*)())dlsym(library, "__invoke");
    auto scramble = (void (*)())dlsym(library, "__scramble_threadgroup_memory");

    bool is_fragment = read_word();
    for (uint32_t groups = read_word(); groups > 0; groups--) {
        scramble();
        run_group(entry_point, is_fragment);
    }
    write_resources();
}
