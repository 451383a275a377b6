// A slanted bar of light.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform float u_position;
uniform float u_width;
uniform float u_slant;
uniform float u_intensity;

void main()
{
    vec4 colour = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
    float away = abs(v_vTexcoord.x + v_vTexcoord.y * u_slant - u_position);
    float light = 1.0 - smoothstep(0.0, u_width, away);
    gl_FragColor = vec4(colour.rgb + light * u_intensity, colour.a);
}
