// The vertex that a full-screen pass would have at the centre of a pixel.

// The centre of the pixel that is being worked out.
vec2 pixel;

struct Vertex { vec4 position, colour, uv; };

vec2 resolution() {
    return uintBitsToFloat(word_pair(environment(), ENVIRONMENT_RESOLUTION));
}

// `frame` is the input's place on its page. A scanline shader sits on ties, so every way of running a pass
// must give the same bits: `precise` keeps a driver from folding this into the code around it.
Vertex pixel_vertex(vec4 frame) {
    precise vec2 uv = frame.xy + pixel / resolution() * (frame.zw - frame.xy);
    return Vertex(vec4(pixel, 0.0, 1.0), vec4(1.0), vec4(uv, 0.0, 1.0));
}

// A pass is one instance. Its vertex stage only runs at a pixel if the number of the vertex does not matter.
#define VERTEX_INDEX 0
#define INSTANCE_INDEX 0
