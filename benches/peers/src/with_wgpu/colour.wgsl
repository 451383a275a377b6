// Shared by the sprite and post shaders.

fn luma(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.299, 0.587, 0.114));
}

fn pure_hue(turns: f32) -> vec3f {
    return saturate(abs(fract(turns + vec3f(0, 2, 1) / 3) * 6 - 3) - 1);
}
