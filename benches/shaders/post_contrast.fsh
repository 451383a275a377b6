// Contrast about middle grey, then brightness.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform float u_contrast;
uniform float u_brightness;

void main()
{
    vec4 colour = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
    gl_FragColor = vec4((colour.rgb - 0.5) * u_contrast + 0.5 + u_brightness, colour.a);
}
