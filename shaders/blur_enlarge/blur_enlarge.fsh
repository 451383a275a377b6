// Stretches a blurred picture back to full size. It is smooth enough by now for one linear read.
varying vec2 v_source;

void main() {
    gl_FragColor = texture2D(gm_BaseTexture, v_source);
}
