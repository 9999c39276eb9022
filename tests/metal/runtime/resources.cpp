// The argument tables, and the values of function constants.

#include <cstring>
#include <map>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

namespace {

struct Buffer {
    char *bytes;
    size_t size;
};

std::map<uint32_t, Buffer> buffers;
std::map<uint32_t, std::vector<Level>> textures;
std::map<uint32_t, __sampler_state> samplers;
std::map<uint32_t, std::vector<char>> constants;

size_t round_up(size_t size, size_t step) { return (size + step - 1) / step * step; }

// Memory that ends where access is forbidden, so that going past a buffer's end is a crash.
char *allocate_guarded(size_t size) {
    constexpr size_t GUARD = size_t(1) << 32, ALIGNMENT = 16;
    size_t usable = round_up(size, getpagesize());
    void *start = mmap(nullptr, usable + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE))
        fail("there is no memory for a buffer");
    return (char *)start + usable - round_up(size, ALIGNMENT);
}

void read(Buffer &buffer) {
    buffer.size = read_word();
    buffer.bytes = allocate_guarded(buffer.size);
    read_bytes(buffer.bytes, buffer.size);
}

void read(std::vector<Level> &levels) {
    levels.resize(read_word());
    for (Level &level : levels) {
        read_bytes(&level.size, sizeof level.size);
        level.channels = read_word();
        level.texels.resize(level.size[0] * level.size[1] * level.size[2]);
        read_bytes(level.texels.data(), level.texels.size() * sizeof(Texel));
    }
}

void read(__sampler_state &sampler) { read_bytes(&sampler, sizeof sampler); }

void read(std::vector<char> &bytes) {
    bytes.resize(read_word());
    read_bytes(bytes.data(), bytes.size());
}

template <class T> void read_table(std::map<uint32_t, T> &table) {
    for (uint32_t count = read_word(); count > 0; count--) read(table[read_word()]);
}

template <class T> T &bound(std::map<uint32_t, T> &table, const char *kind, uint32_t index) {
    auto found = table.find(index);
    if (found == table.end()) fail("nothing is bound to %s(%u)", kind, index);
    return found->second;
}

void read_pointers() {
    Buffer &holder = bound(buffers, "buffer", read_word());
    std::vector<char *> pointers(read_word());
    for (char *&pointer : pointers) pointer = bound(buffers, "buffer", read_word()).bytes;
    size_t size = pointers.size() * sizeof(char *);
    if (holder.size < size) fail("a buffer is too small for its pointers");
    memcpy(holder.bytes, pointers.data(), size);
}

} // namespace

void read_resources() {
    read_table(buffers);
    read_table(textures);
    read_table(samplers);
    read_table(constants);
    for (uint32_t count = read_word(); count > 0; count--) read_pointers();
}

void write_resources() {
    for (auto &[index, buffer] : buffers) write_bytes(buffer.bytes, buffer.size);
    for (auto &[index, levels] : textures)
        for (Level &level : levels)
            write_bytes(level.texels.data(), level.texels.size() * sizeof(Texel));
}

std::vector<Level> &levels_of(unsigned long texture) { return bound(textures, "texture", texture); }

unsigned long __buffer_address(unsigned index) {
    return (unsigned long)bound(buffers, "buffer", index).bytes;
}

void __read_sampler(unsigned index, __sampler_state *state) {
    *state = bound(samplers, "sampler", index);
}

bool __read_function_constant(unsigned index, void *value, unsigned size) {
    auto found = constants.find(index);
    if (found == constants.end()) return false;
    if (found->second.size() < size) fail("function_constant(%u) needs %u bytes", index, size);
    if (value) memcpy(value, found->second.data(), size);
    return true;
}
