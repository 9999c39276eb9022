#include <stdint.h>
#include <stdio.h>

static const uint32_t vertex[] =
#include "triangle.vert.inc"
    ;
static const uint32_t fragment[] =
#include "triangle.frag.inc"
    ;

int main(void) { printf("%zu and %zu bytes of SPIR-V\n", sizeof vertex, sizeof fragment); }
