// A soft band that enters from outside the frame, crosses it, waits and comes again.
uniform float ash_Time;
uniform vec4 u_colour;
uniform float u_width, u_seconds, u_pause;
uniform bool u_premultiplied;

varying vec2 v_vTexcoord;
varying vec4 v_vColour;
varying float v_across;

void main() {
    vec4 colour = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour;
    float white = u_premultiplied ? colour.a : 1.0;
    float seconds = max(u_seconds, 1e-6), reach = max(0.5 * u_width, 1e-6);
    float progress = mod(ash_Time, seconds + max(u_pause, 0.0)) / seconds;
    float middle = mix(-reach, 1.0 + reach, progress);
    float band = 1.0 - smoothstep(0.0, reach, abs(v_across - middle));
    gl_FragColor = vec4(mix(colour.rgb, u_colour.rgb * white, band * u_colour.a), colour.a);
}
