// Subgroup functions in terms of those that every target has. `../retarget/common.glsl` says how this file is read.

bool subgroupElect() { return subgroupBroadcastFirst(gl_SubgroupInvocationID) == gl_SubgroupInvocationID; }

bool subgroupAllEqual(bool value) { return subgroupAll(value) == subgroupAny(value); }

bool subgroupAllEqual(genAny value) { return subgroupAll(value == subgroupBroadcastFirst(value)); }

bool allInvocationsEqual(bool value) { return subgroupAll(value) == subgroupAny(value); }

bool subgroupInverseBallot(uvec4 value) { return subgroupBallotBitExtract(value, gl_SubgroupInvocationID); }

bool subgroupBallotBitExtract(uvec4 value, uint index) { return (value[index >> 5] >> (index & 31u) & 1u) != 0u; }

uint subgroupBallotBitCount(uvec4 value) {
    uint count = 0u;
    for (uint word = 0u; 32u * word < gl_SubgroupSize; word++) {
        count += bitCount(bitfieldExtract(value[word], 0, int(min(gl_SubgroupSize - 32u * word, 32u))));
    }
    return count;
}

uint subgroupBallotInclusiveBitCount(uvec4 value) {
    return subgroupBallotExclusiveBitCount(value) + uint(subgroupBallotBitExtract(value, gl_SubgroupInvocationID));
}

uint subgroupBallotExclusiveBitCount(uvec4 value) {
    uint count = 0u;
    for (uint word = 0u; 32u * word < gl_SubgroupInvocationID; word++) {
        count += bitCount(bitfieldExtract(value[word], 0, int(min(gl_SubgroupInvocationID - 32u * word, 32u))));
    }
    return count;
}

uint subgroupBallotFindLSB(uvec4 value) {
    for (uint word = 0u; word < 4u; word++) {
        if (value[word] != 0u) return 32u * word + uint(findLSB(value[word]));
    }
    return ~0u;
}

uint subgroupBallotFindMSB(uvec4 value) {
    uint highest = ~0u;
    for (uint word = 0u; 32u * word < gl_SubgroupSize; word++) {
        uint bits = bitfieldExtract(value[word], 0, int(min(gl_SubgroupSize - 32u * word, 32u)));
        if (bits != 0u) highest = 32u * word + uint(findMSB(bits));
    }
    return highest;
}

genType subgroupInclusiveAdd(genType value) { return subgroupExclusiveAdd(value) + value; }

genIType subgroupInclusiveAdd(genIType value) { return subgroupExclusiveAdd(value) + value; }

genUType subgroupInclusiveAdd(genUType value) { return subgroupExclusiveAdd(value) + value; }

genType subgroupInclusiveMul(genType value) { return subgroupExclusiveMul(value) * value; }

genIType subgroupInclusiveMul(genIType value) { return subgroupExclusiveMul(value) * value; }

genUType subgroupInclusiveMul(genUType value) { return subgroupExclusiveMul(value) * value; }
