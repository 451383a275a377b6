// Brightness, contrast, saturation and gamma, then new colours for black and white.
uniform float u_brightness, u_contrast, u_saturation, u_gamma;
uniform vec4 u_shadows, u_highlights;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    vec3 graded = (colour.rgb * u_brightness - 0.5) * u_contrast + 0.5;
    graded = mix(vec3(dot(graded, vec3(0.2126, 0.7152, 0.0722))), graded, u_saturation);
    graded = pow(max(graded, 1e-12), vec3(1.0 / max(u_gamma, 1e-3)));
    // A channel of the highlights that is not full caps what the grade overdrives, but never light that came in above white.
    float peak = max(colour.r, max(colour.g, colour.b));
    vec3 open = max(floor(u_highlights.rgb), u_highlights.rgb * clamp(peak - 1.0, 0.0, 1.0));
    gl_FragColor = vec4(mix(u_shadows.rgb, u_highlights.rgb, min(graded, 1.0)) + max(graded - 1.0, 0.0) * open, colour.a);
}
