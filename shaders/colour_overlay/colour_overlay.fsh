// One colour in the shape of the texture.
uniform vec4 u_colour;
uniform float u_amount;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    vec3 covered = mix(colour.rgb, u_colour.rgb, u_amount);
    float fade = mix(1.0, u_colour.a, u_amount);
    gl_FragColor = vec4(covered, colour.a * fade);
}
