// Glazed pottery under a warm lamp, with a cool rim. Below the floor it fades, as a reflection.
uniform vec3 u_eye;
uniform vec3 u_floor_colour;

varying vec3 v_position;
varying vec3 v_normal;
varying float v_along;

void main() {
    vec3 normal = normalize(v_normal), to_eye = normalize(u_eye - v_position);
    bool reflected = v_position.y < 0.0;
    vec3 to_lamp = normalize(vec3(-0.5, reflected ? -0.8 : 0.8, -0.5));

    vec3 glaze = 0.56 + 0.42 * cos(6.2831853 * (v_along + vec3(0.0, 0.2, 0.45)));
    float diffuse = 0.5 + 0.5 * dot(normal, to_lamp);
    float glint = pow(max(dot(normal, normalize(to_lamp + to_eye)), 0.0), 70.0);
    float rim = pow(1.0 - max(dot(normal, to_eye), 0.0), 3.0);
    vec3 colour = glaze * (0.16 + diffuse * diffuse) + 0.8 * glint + vec3(0.25, 0.35, 0.6) * rim;

    if (reflected) colour = mix(u_floor_colour, colour, 0.45 * exp(0.55 * v_position.y));
    gl_FragColor = vec4(colour, 1.0);
}
