#define MATRIX_VIEW 0
#define MATRIX_PROJECTION 1
#define MATRIX_WORLD 2
#define MATRIX_WORLD_VIEW 3
#define MATRIX_WORLD_VIEW_PROJECTION 4
#define MATRICES_MAX 5
#define MAX_VS_LIGHTS 8
#define MIRROR_WIN32_LIGHTING_EQUATION

vec4 gl_Position;
float gl_PointSize = 1.0;

float CalcFogFactor(vec4 position) {
    if (!gm_VS_FogEnabled) return 0.0;
    return ((gm_Matrices[MATRIX_WORLD_VIEW] * position).z - gm_FogStart) * gm_RcpFogRange;
}

vec4 DoDirLight(vec3 normal, vec4 direction, vec4 colour) {
    return colour * max(min(dot(normal, direction.xyz), direction.w), 0.0);
}

vec4 DoPointLight(vec3 position, vec3 normal, vec4 light, vec4 colour) {
    vec3 ray = position - light.xyz;
    float reach = length(ray);
    if (reach > light.w || reach == 0.0) return vec4(0.0);
    return colour * (max(dot(normal, ray / reach), 0.0) * light.w / reach);
}

vec4 DoLighting(vec4 colour, vec4 position, vec3 normal) {
    if (!gm_LightingEnabled) return colour;
    vec3 worldPosition = (gm_Matrices[MATRIX_WORLD] * position).xyz;
    vec3 worldNormal = normalize(mat3(gm_Matrices[MATRIX_WORLD]) * normal);
    vec4 light = vec4(0.0);
    for (int i = 0; i < MAX_VS_LIGHTS; i++) {
        light += DoDirLight(worldNormal, gm_Lights_Direction[i], gm_Lights_Colour[i]);
        light += DoPointLight(worldPosition, worldNormal, gm_Lights_PosRange[i], gm_Lights_Colour[i]);
    }
    return vec4(min(light.rgb * colour.rgb + gm_AmbientColour.rgb, 1.0), colour.a);
}
