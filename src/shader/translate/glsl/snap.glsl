// Keeps pixel art whole.

// An upright picture whose corner lies on a pixel's centre has every pixel between two texels. Under the nearest
// filter, rounding would then double some texels and lose others. So such a corner moves a little, to the side that
// covers the same pixels. Neighbours that share the corner move it alike.
vec2 off_pixel_centres(vec2 position, bool is_upright) {
    // Rasterisers round to 1/256 pixel, so up to about half of that is on the centre still.
    const float MARGIN = 1.0 / 32.0, ON_CENTRE = 0.00171;
    vec2 across = camera()[0].xy;
    bool upright = is_upright && abs(across.x * across.y) <= 1e-6 * dot(across, across);
    if (!upright || has(draw.flags, SOLID) || is_linear(own_texture())) return position;
    vec2 half_size = 0.5 * view(0u).xy, past_centre = fract((position + 1.0) * half_size) - 0.5;
    vec2 goal = mix(vec2(-MARGIN), vec2(MARGIN), greaterThan(past_centre, vec2(ON_CENTRE)));
    return mix(position, position + (goal - past_centre) / half_size, lessThan(abs(past_centre), vec2(MARGIN)));
}
