// Functions of square matrices. `common.glsl` says how this file is read.

mat2 transpose(mat2 m) { return mat2(m[0].x, m[1].x, m[0].y, m[1].y); }

mat3 transpose(mat3 m) { return mat3(m[0].x, m[1].x, m[2].x, m[0].y, m[1].y, m[2].y, m[0].z, m[1].z, m[2].z); }

mat4 transpose(mat4 m) {
    return mat4(m[0].x, m[1].x, m[2].x, m[3].x, m[0].y, m[1].y, m[2].y, m[3].y,
                m[0].z, m[1].z, m[2].z, m[3].z, m[0].w, m[1].w, m[2].w, m[3].w);
}

mat2 outerProduct(vec2 c, vec2 r) { return mat2(c * r.x, c * r.y); }

mat3 outerProduct(vec3 c, vec3 r) { return mat3(c * r.x, c * r.y, c * r.z); }

mat4 outerProduct(vec4 c, vec4 r) { return mat4(c * r.x, c * r.y, c * r.z, c * r.w); }

float determinant(mat2 m) { return m[0].x * m[1].y - m[1].x * m[0].y; }

float determinant(mat3 m) { return dot(m[0], cross(m[1], m[2])); }

// Laplace's expansion by the minors of the first two columns and of the last two.
float determinant(mat4 m) {
    vec3 u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    vec3 v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    return dot(cross(m[0].xyz, m[1].xyz), v) + dot(cross(m[2].xyz, m[3].xyz), u);
}

mat2 inverse(mat2 m) { return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m)); }

mat3 inverse(mat3 m) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(cofactors) * (1.0 / dot(m[0], cofactors[0]));
}

mat4 inverse(mat4 m) {
    vec3 s = cross(m[0].xyz, m[1].xyz);
    vec3 t = cross(m[2].xyz, m[3].xyz);
    vec3 u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    vec3 v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    mat4 cofactors = mat4(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t),
                          cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t),
                          cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s),
                          cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s));
    return transpose(cofactors) * (1.0 / (dot(s, v) + dot(t, u)));
}

// The constructors that GLSL 1.10 lacks.

mat2 toMat2(mat2 m) { return m; }

mat2 toMat2(mat3 m) { return mat2(m[0].xy, m[1].xy); }

mat2 toMat2(mat4 m) { return mat2(m[0].xy, m[1].xy); }

mat3 toMat3(mat2 m) { return mat3(m[0], 0.0, m[1], 0.0, 0.0, 0.0, 1.0); }

mat3 toMat3(mat3 m) { return m; }

mat3 toMat3(mat4 m) { return mat3(m[0].xyz, m[1].xyz, m[2].xyz); }

mat4 toMat4(mat2 m) { return mat4(mat3(m)); }

mat4 toMat4(mat3 m) { return mat4(m[0], 0.0, m[1], 0.0, m[2], 0.0, 0.0, 0.0, 0.0, 1.0); }

mat4 toMat4(mat4 m) { return m; }
