// Darkens the corners.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform float u_inner;
uniform float u_outer;
uniform float u_darkness;

void main()
{
    vec4 colour = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
    float shade = smoothstep(u_inner, u_outer, distance(v_vTexcoord, vec2(0.5)));
    gl_FragColor = vec4(colour.rgb * (1.0 - shade * u_darkness), colour.a);
}
