// Dark horizontal lines, as on a tube.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform float u_lines;
uniform float u_darkness;

void main()
{
    vec4 colour = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
    float line = 0.5 + 0.5 * sin(v_vTexcoord.y * u_lines * 6.2831853);
    gl_FragColor = vec4(colour.rgb * (1.0 - line * u_darkness), colour.a);
}
