// Inverts a sprite's colours.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main()
{
    vec4 base = texture2D(gm_BaseTexture, v_vTexcoord);
    gl_FragColor = v_vColour * vec4(1.0 - base.rgb, base.a);
}
