// Fades the picture towards grey.
varying vec2 v_vTexcoord;
varying vec4 v_vColour;

uniform float u_amount;

void main()
{
    vec4 colour = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
    float luma = dot(colour.rgb, vec3(0.299, 0.587, 0.114));
    gl_FragColor = vec4(mix(colour.rgb, vec3(luma), u_amount), colour.a);
}
