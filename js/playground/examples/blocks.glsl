// A Shadertoy shader, as it is. Edit it, and watch the right side.

float block(vec3 p, float size, float cut) {
    vec3 d = abs(p) - size;
    float face = max(d.x, max(d.y, d.z));
    float edge = max(d.x + d.y, max(d.y + d.z, d.z + d.x));
    return max(face, (edge + cut) * 0.7071);
}

float scene(vec3 p) {
    vec2 cell = floor(p.xz);
    p.xz = fract(p.xz) - 0.5;
    p.y -= 0.14 * sin(iTime + cell.x * 0.9 + cell.y * 0.6);
    return min(block(p, 0.36, 0.14), 0.25);
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 ray = normalize(vec3(uv.x, uv.y - 1.7, 3.0));
    ray.xz *= mat2(0.8, 0.6, -0.6, 0.8);
    vec3 p = vec3(0.0, 2.6, 0.2 * iTime) + 2.4 * ray;
    for (int i = 0; i < 48 && p.y > -0.6; i++) {
        p += 0.9 * ray * scene(p);
    }

    vec2 e = vec2(0.002, 0.0);
    vec3 slope = vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx));
    vec3 normal = normalize(slope - scene(p) + 1e-9);
    float hue = 0.35 * floor(p.x) + 0.25 * floor(p.z);
    vec3 paint = 0.55 + 0.45 * cos(hue + vec3(0.0, 1.1, 2.3));
    float light = 0.6 + 0.4 * dot(normal, vec3(0.62, 0.7, -0.35));
    vec3 lit = paint * pow(light, 2.0) * smoothstep(-0.6, 0.5, p.y);
    color = vec4(sqrt(lit + vec3(0.003, 0.004, 0.008)), 1.0);
}
