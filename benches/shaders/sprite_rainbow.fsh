// Bands of colour that travel across a sprite and keep its shading.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform vec2 u_direction;
uniform float u_time;
uniform float u_speed;
uniform float u_bands;
uniform float u_saturation;
uniform float u_brightness;
uniform float u_strength;

vec3 pure_hue(float turns)
{
    return clamp(abs(fract(turns + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
}

void main()
{
    vec4 base = texture2D(gm_BaseTexture, v_vTexcoord);
    float hue = dot(v_vTexcoord, u_direction) * u_bands + u_time * u_speed;
    float luma = dot(base.rgb, vec3(0.299, 0.587, 0.114));
    vec3 band = mix(vec3(1.0), pure_hue(hue), u_saturation) * u_brightness * luma;
    gl_FragColor = v_vColour * vec4(mix(base.rgb, band, u_strength), base.a);
}
