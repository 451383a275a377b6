// Stretches a blurred picture back to full size. It is smooth enough by now for one linear read.
uniform sampler2D u_blurred;

varying vec2 v_source;

void main() {
    gl_FragColor = texture2D(u_blurred, v_source);
}
