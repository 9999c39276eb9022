// Three blocks with chamfered edges, on a floor of iChannel0.

const vec3 SUN = normalize(vec3(-0.6, 0.7, 0.45));

mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

float block(vec3 at, float size, float angle) {
    at.xz *= turn(angle + 0.3 * iTime);
    vec3 beyond = abs(at - vec3(0.0, size, 0.0)) - size;
    vec3 edges = (beyond + beyond.yzx + 0.28 * size) * sqrt(0.5);
    vec3 planes = max(beyond, edges);
    return max(planes.x, max(planes.y, planes.z));
}

// The distance to the nearest surface, and its number.
vec2 scene(vec3 at) {
    float distances[] = float[](
        at.y,
        block(at, 0.75, 0.6),
        block(at - vec3(1.9, 0.0, 0.5), 0.45, -0.3),
        block(at - vec3(-1.7, 0.0, 0.9), 0.35, 0.2));
    vec2 nearest = vec2(1e3, 0.0);
    for (int i = 0; i < distances.length(); i++)
        if (distances[i] < nearest.x) nearest = vec2(distances[i], i);
    return nearest;
}

float shadow(vec3 at) {
    float light = 1.0;
    for (float along = 0.03; along < 4.0; along *= 1.12)
        light = min(light, 9.0 * scene(at + SUN * along).x / along);
    return smoothstep(0.0, 1.0, light);
}

vec3 shade(vec2 pixel) {
    vec3 eye = vec3(0.1, 2.6, 5.6);
    vec3 ray = normalize(vec3((2.0 * pixel - iResolution.xy) / iResolution.y, -3.2));
    ray.yz *= turn(0.36);
    float along = 0.0;
    vec2 hit;
    for (int i = 0; i < 160 && along < 40.0; i++) {
        hit = scene(eye + ray * along);
        along += hit.x;
        if (hit.x < 1e-4 * along) break;
    }
    vec3 at = eye + ray * along;
    vec2 e = vec2(1e-3, 0.0);
    vec3 nearby = vec3(scene(at + e.xyy).x, scene(at + e.yxy).x, scene(at + e.yyx).x);
    vec3 normal = normalize(nearby - scene(at).x);
    vec3 stone = pow(textureLod(iChannel0, 0.22 * at.xz, 0.1 * along).rgb, vec3(2.2));
    vec3[] palette =
        vec3[](stone, vec3(0.85, 0.25, 0.06), vec3(0.04, 0.35, 0.45), vec3(0.85, 0.6, 0.1));
    vec3 color = palette[int(hit.y)];
    float sun = max(dot(normal, SUN), 0.0) * shadow(at + 0.002 * normal);
    float open = 0.45 + 0.55 * clamp(scene(at + 0.35 * normal).x / 0.35, 0.0, 1.0);
    color *= vec3(1.0, 0.92, 0.8) * sun + vec3(0.22, 0.27, 0.36) * open * (0.75 + 0.25 * normal.y);
    color += 0.5 * sun * pow(max(dot(normal, normalize(SUN - ray)), 0.0), 40.0);
    return mix(color, vec3(0.75, 0.8, 0.88), smoothstep(6.0, 24.0, along));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) sum += shade(fragCoord + 0.5 * vec2(i & 1, i >> 1) - 0.25);
    fragColor = vec4(pow(sum / 4.0, vec3(1.0 / 2.2)), 1.0);
}
