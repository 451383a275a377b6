// Fills a sprite's shape with its tint.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main()
{
    gl_FragColor = v_vColour * vec4(1.0, 1.0, 1.0, texture2D(gm_BaseTexture, v_vTexcoord).a);
}
