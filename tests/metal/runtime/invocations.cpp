// Runs the invocations of a group as coroutines. Each goes on until it ends or needs the others.

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <ucontext.h>

#include "runtime.h"

namespace {

constexpr size_t SIMD_WIDTH = 32, STACK_SIZE = 4 << 20;

enum class State { ready, exchanging, at_barrier, done };

struct Invocation {
    State state = State::ready;
    bool is_helper;
    std::vector<Texel> inputs, outputs;
    size_t inputs_read = 0;
    ucontext_t context;
    // The frame of the function that started it.
    void *first_frame;
    // Where it waits: the address of each call on its stack, from the outermost.
    std::vector<void *> place;

    // The arguments and the result of `__exchange`.
    const void *own;
    unsigned size;
    void *all;
    unsigned active;
};

std::vector<Invocation> group;
Invocation *current;
ucontext_t scheduler;
void (*entry)();
bool in_fragment;

char *stack_for(size_t index) {
    static std::vector<char *> stacks;
    while (stacks.size() <= index) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        void *stack = mmap(nullptr, STACK_SIZE, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (stack == MAP_FAILED) fail("there is no memory for a stack");
        stacks.push_back((char *)stack);
    }
    return stacks[index];
}

void start() {
    current->first_frame = __builtin_frame_address(0);
    entry();
    current->state = State::done;
}

void wait(State state) {
    current->state = state;
    current->place.clear();
    // A frame starts with the address of its caller's frame, and then the return address.
    auto frame = (void **)__builtin_frame_address(0);
    for (; frame != current->first_frame; frame = (void **)frame[0])
        current->place.insert(current->place.begin(), frame[1]);
    swapcontext(&current->context, &scheduler);
}

// Serves the lanes that wait at the earliest place. Unoptimised code lies in the source's order, so
// lanes in a branch catch up with those that wait after it. Returns whether there were any.
bool exchange_within(size_t first, size_t end) {
    std::vector<Invocation *> lanes;
    for (size_t index = first; index < end; index++) {
        Invocation *lane = &group[index];
        if (lane->state != State::exchanging) continue;
        if (!lanes.empty() && lane->place < lanes[0]->place) lanes.clear();
        if (lanes.empty() || lane->place == lanes[0]->place) lanes.push_back(lane);
    }
    for (Invocation *taker : lanes) {
        taker->state = State::ready;
        taker->active = 0;
        for (Invocation *giver : lanes) {
            size_t lane = giver - &group[first];
            memcpy((char *)taker->all + lane * giver->size, giver->own, giver->size);
            taker->active |= 1u << lane;
        }
    }
    return !lanes.empty();
}

// Returns whether any invocation can go on.
bool release_waiting() {
    bool released = false;
    for (size_t first = 0; first < group.size(); first += SIMD_WIDTH)
        released |= exchange_within(first, std::min(first + SIMD_WIDTH, group.size()));
    if (released) return true;

    Invocation *leader = nullptr;
    for (Invocation &invocation : group) {
        if (invocation.state != State::at_barrier) continue;
        if (!leader) leader = &invocation;
        if (invocation.place != leader->place) fail("invocations wait at different barriers");
        invocation.state = State::ready;
    }
    return leader;
}

} // namespace

void run_group(void (*entry_point)(), bool is_fragment) {
    entry = entry_point;
    in_fragment = is_fragment;
    group.assign(read_word(), {});
    for (Invocation &invocation : group) {
        invocation.is_helper = read_word();
        invocation.inputs.resize(read_word());
        read_bytes(invocation.inputs.data(), invocation.inputs.size() * sizeof(Texel));
        getcontext(&invocation.context);
        invocation.context.uc_stack.ss_sp = stack_for(&invocation - group.data());
        invocation.context.uc_stack.ss_size = STACK_SIZE;
        invocation.context.uc_link = &scheduler;
        makecontext(&invocation.context, start, 0);
    }
    do {
        for (Invocation &invocation : group) {
            current = &invocation;
            if (invocation.state == State::ready) swapcontext(&scheduler, &invocation.context);
        }
    } while (release_waiting());

    for (Invocation &invocation : group) {
        write_word(invocation.is_helper);
        write_word(invocation.outputs.size());
        write_bytes(invocation.outputs.data(), invocation.outputs.size() * sizeof(Texel));
    }
}

void __read_input(void *four_words) {
    memcpy(four_words, &current->inputs.at(current->inputs_read++), sizeof(Texel));
}

void __write_output(const void *four_words) {
    memcpy(&current->outputs.emplace_back(), four_words, sizeof(Texel));
}

bool __is_fragment() { return in_fragment; }
bool __is_helper() { return current->is_helper; }
void __discard() { current->is_helper = true; }
unsigned __lane_index() { return (current - group.data()) % SIMD_WIDTH; }
void __wait_for_threadgroup() { wait(State::at_barrier); }

unsigned __exchange(const void *own, unsigned size, void *all) {
    current->own = own;
    current->size = size;
    current->all = all;
    wait(State::exchanging);
    return current->active;
}
