#version 300 es
// Metallic-roughness shading under point lights. As in an engine, macros switch parts of it off.
precision highp float;

#define MAX_LIGHTS 8
#define USE_COLOR_MAP
#define saturate(x) clamp(x, 0.0, 1.0)

const float PI = 3.14159265359;

layout(std140) uniform Camera {
    mat4 viewProjection;
    vec3 eye;
    float exposure;
} camera;

struct Light {
    vec3 position;
    vec3 color;
    float range;
};

struct Surface {
    vec3 diffuse;
    vec3 specular;
    vec3 normal;
    float roughness;
};

uniform Light lights[MAX_LIGHTS];
uniform int lightCount;
uniform vec4 baseColor;
uniform vec2 metallicRoughness;
#ifdef USE_COLOR_MAP
uniform sampler2D colorMap;
#endif
#ifdef USE_FOG
uniform vec4 fog;
#endif

in vec3 vPosition;
in vec3 vNormal;
in vec2 vCoordinates;
out vec4 color;

float distribution(float nh, float alpha) {
    float squared = alpha * alpha;
    float d = nh * nh * (squared - 1.0) + 1.0;
    return squared / (PI * d * d);
}

float visibility(float nl, float nv, float alpha) {
    return 0.5 / max(mix(2.0 * nl * nv, nl + nv, alpha), 1e-5);
}

vec3 fresnel(vec3 f0, float vh) {
    return f0 + (1.0 - f0) * pow(1.0 - vh, 5.0);
}

vec3 shade(Surface surface, Light light, vec3 view) {
    vec3 offset = light.position - vPosition;
    vec3 toLight = normalize(offset), halfway = normalize(toLight + view);
    float nl = saturate(dot(surface.normal, toLight));
    float nv = saturate(dot(surface.normal, view));
    float alpha = surface.roughness * surface.roughness;
    float falloff = saturate(1.0 - pow(length(offset) / light.range, 4.0)) / dot(offset, offset);
    vec3 specular = fresnel(surface.specular, saturate(dot(view, halfway)))
        * distribution(saturate(dot(surface.normal, halfway)), alpha) * visibility(nl, nv, alpha);
    return (surface.diffuse / PI + specular) * light.color * nl * falloff;
}

void main() {
    vec4 albedo = baseColor;
#ifdef USE_COLOR_MAP
    albedo *= texture(colorMap, vCoordinates);
#endif
    Surface surface;
    surface.diffuse = albedo.rgb * (1.0 - metallicRoughness.x);
    surface.specular = mix(vec3(0.04), albedo.rgb, metallicRoughness.x);
    surface.normal = normalize(gl_FrontFacing ? vNormal : -vNormal);
    surface.roughness = max(metallicRoughness.y, 0.05);

    vec3 view = normalize(camera.eye - vPosition), radiance = vec3(0.0);
    for (int i = 0; i < lightCount; i++) {
        radiance += shade(surface, lights[i], view);
    }
#ifdef USE_FOG
    radiance = mix(fog.rgb, radiance, exp(-fog.a * distance(camera.eye, vPosition)));
#endif
    radiance *= camera.exposure;
    color = vec4(pow(radiance / (1.0 + radiance), vec3(1.0 / 2.2)), albedo.a);
}
