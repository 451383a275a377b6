// Brightness, contrast, saturation and gamma, then new colours for black and white.
uniform float u_brightness, u_contrast, u_saturation, u_gamma;
uniform vec4 u_shadows, u_highlights;
uniform bool u_premultiplied;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float white = u_premultiplied ? colour.a : 1.0;
    vec3 graded = (colour.rgb / max(white, 1e-6) * u_brightness - 0.5) * u_contrast + 0.5;
    graded = mix(vec3(dot(graded, vec3(0.2126, 0.7152, 0.0722))), graded, u_saturation);
    graded = pow(clamp(graded, 1e-12, 1.0), vec3(1.0 / max(u_gamma, 1e-3)));
    gl_FragColor = vec4(mix(u_shadows.rgb, u_highlights.rgb, graded) * white, colour.a);
}
