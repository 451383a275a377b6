// Four shades by brightness, with ordered dithering between them.
uniform vec4 u_darkest, u_dark, u_light, u_lightest;
uniform float u_dither;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying vec2 v_pixel;

// A pixel's turn within its 2x2 block: 0 and 2 over 3 and 1.
float bayer(vec2 pixel) {
    vec2 odd = mod(floor(pixel), 2.0);
    return mod(2.0 * odd.x + 3.0 * odd.y, 4.0);
}

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float grey = dot(colour.rgb, vec3(0.299, 0.587, 0.114));
    float order = (4.0 * bayer(v_pixel) + bayer(0.5 * v_pixel) + 0.5) / 16.0;
    float level = 4.0 * grey + u_dither * (order - 0.5);
    vec4 shade = level < 2.0 ? (level < 1.0 ? u_darkest : u_dark) : (level < 3.0 ? u_light : u_lightest);
    gl_FragColor = vec4(shade.rgb, colour.a);
}
