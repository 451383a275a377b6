varying vec4 v_vColour;
varying vec2 v_vTexcoord;
varying float v_fog;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    DoAlphaTest(colour);
    // Fog must not make the clear parts of a sprite visible.
    float alpha = colour.a;
    DoFog(colour, v_fog);
    gl_FragColor = vec4(colour.rgb, alpha);
}
