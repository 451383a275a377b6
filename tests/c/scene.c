// A scene with something of everything. scene.rs draws the same in Rust, line for line, and compares the pictures.
#include "rig.h"

enum { WIDTH = 192, HEIGHT = 128 };

typedef struct {
    float position[2];
    uint32_t unused;
    AshfxColour colour;
} Corner;

static AshfxSprite make_art(AshfxRenderer *fx) {
    AshfxColour pixels[12][12];
    for (int y = 0; y < 12; y++) {
        for (int x = 0; x < 12; x++) pixels[y][x] = ashfx_rgba(x * 23, y * 23, x * y % 2 * 255, x + y < 4 ? 0 : 255 - x * 8);
    }
    AshfxSprite art;
    const AshfxSpriteDesc desc = ASHFX(AshfxSpriteDesc, .origin_x = 0.5f, .origin_y = 0.25f, .origin_is_fraction = VK_TRUE);
    FX(ashfx_create_sprite(fx, 12, 12, pixels, sizeof pixels, &desc, &art));
    return art;
}

static void draw_sprites(AshfxRenderer *fx, AshfxSprite art) {
    const AshfxColour pink = {255, 128, 192, 200}, corners[] = {colour_of(RED), colour_of(GREEN), colour_of(BLUE), pink};
    struct {
        double age;
        AshfxSpriteDraw draw;
    } particles[8];
    for (int i = 0; i < 8; i++) particles[i].draw = (AshfxSpriteDraw){art, 60.0f + 9 * i, 8, 1, 0.5f, 20.0f * i, pink};
    ashfx_draw_sprite(fx, art, 8, 6);
    ashfx_set_sampling(fx, &ASHFX(AshfxSampling, .filter = ASHFX_FILTER_LINEAR));
    ashfx_draw_sprite_ext(fx, art, 32, 8, -2, 1.5f, 30, pink);
    ashfx_set_blend(fx, ASHFX_BLEND_ADD);
    ashfx_draw_sprites(fx, &particles[0].draw, 8, sizeof particles[0]);
    ashfx_set_blend_factors(fx, VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR, VK_BLEND_OP_REVERSE_SUBTRACT,
                            VK_BLEND_FACTOR_ZERO, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_ADD);
    ashfx_draw_sprite_stretched(fx, art, (AshfxRect){136, 2, 20, 14}, ASHFX_WHITE);
    ashfx_set_blend(fx, ASHFX_BLEND_NORMAL);
    ashfx_set_sampling(fx, NULL);
    ashfx_draw_sprite_tiled(fx, art, (AshfxRect){160, 2, 30, 20}, pink);
    ashfx_draw_nine_slice(fx, art, (float[]){2, 3, 4, 5}, (AshfxRect){2, 26, 30, 20}, ASHFX_WHITE);
    ashfx_draw_sprite_detailed(fx, &(AshfxSpriteDraw){art, 40, 30, 1, 1, 0, ASHFX_WHITE},
                               &ASHFX(AshfxSpriteDetail, .part = &(AshfxRect){2, 4, 8, 6}, .origin = (float[]){1, 2},
                                      .size = (float[]){20, 16}, .corner_colours = corners));
    ashfx_set_effect(fx, "Outline", (AshfxParameter[]){{"colour", {1, 1, 0, 1}}, {"neighbours", {4}}}, 2);
    ashfx_draw_sprite(fx, art, 72, 32);
    ashfx_reset_shader(fx);

    ashfx_begin_sort(fx);
    ashfx_draw_sprite(fx, art, 90, 30);
    ashfx_set_depth(fx, 10);
    ashfx_draw_sprite_ext(fx, art, 94, 32, 1, 1, 0, colour_of(RED));
    ashfx_end_sort(fx);
}

static void draw_shapes_and_text(AshfxRenderer *fx, AshfxFont font) {
    const float points[] = {150, 28, 170, 30, 160, 36, 172, 46};
    const VkStencilOpState write = {.passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 255, .reference = 1};
    const VkStencilOpState inside = {.compareOp = VK_COMPARE_OP_EQUAL, .compareMask = 255, .reference = 1};
    ashfx_push_state(fx);
    ashfx_clear_stencil(fx, 0);
    ashfx_set_stencil(fx, &write);
    ashfx_draw_ellipse(fx, 122, 36, 14, 9, 0, colour_of(BLUE));
    ashfx_set_stencil(fx, &inside);
    ashfx_set_colour_mask(fx, VK_COLOR_COMPONENT_G_BIT);
    ashfx_draw_line(fx, 104, 26, 140, 44, 5, ASHFX_WHITE);
    ashfx_pop_state(fx);
    ashfx_draw_polygon(fx, points, 4, 0, colour_of(GREEN));
    ashfx_draw_polyline(fx, points, 4, 2, ashfx_rgba(255, 0, 0, 128));
    ashfx_draw_rectangle(fx, (AshfxRect){176, 26, 14, 20}, 4, 2, ASHFX_WHITE);
    ashfx_set_scissor(fx, &(VkRect2D){{0, 0}, {150, HEIGHT}});
    ashfx_draw_text_ext(fx, "Café crème, twice", 130, 66, 1, 1.25f, 10, ASHFX_WHITE,
                        &ASHFX(AshfxTextStyle, .font = font, .size = 11, .wrap = 70, .line_height = 10,
                               .align = ASHFX_ALIGN_CENTRE, .valign = ASHFX_VALIGN_MIDDLE));
    ashfx_set_scissor(fx, NULL);
}

static void draw_meshes(AshfxRenderer *fx, AshfxSprite art) {
    const AshfxElement corner[] = {
        ASHFX(AshfxElement, .name = "in_Position", .format = VK_FORMAT_R32G32_SFLOAT),
        ASHFX(AshfxElement, .name = "in_Colour", .format = UNORM, .offset = offsetof(Corner, colour))};
    const AshfxElement shift = ASHFX(AshfxElement, .name = "in_Shift", .format = VK_FORMAT_R32G32_SFLOAT);
    const Corner corners[] = {{{0, 0}, 0, {255, 0, 0, 255}}, {{16, 0}, 0, {0, 255, 0, 255}}, {{0, 16}, 0, {0, 0, 255, 255}}};
    AshfxVertexFormat *corner_format, *shift_format;
    AshfxMesh mesh;
    FX(ashfx_create_vertex_format(corner, 2, sizeof(Corner), &corner_format));
    FX(ashfx_create_vertex_format(&shift, 1, 8, &shift_format));
    FX(ashfx_create_mesh(fx, &ASHFX(AshfxVertices, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .format = corner_format,
                                    .vertices = corners, .vertex_count = 3, .short_indices = (uint16_t[]){2, 0, 1}, .index_count = 3),
                         &mesh));
    size_t size;
    char *vertex = read_file("tests/c/shifted.vsh", &size), *fragment = read_file("tests/c/shifted.fsh", &size);
    const AshfxShader shader = compile(fx, ASHFX_DIALECT_GAMEMAKER, vertex, fragment);
    free(vertex), free(fragment);
    FX(ashfx_set_uniform(fx, shader, "u_gain", (float[]){1, 0.5f, 2}, 3));
    FX(ashfx_set_texture(fx, shader, "u_pattern", art, &ASHFX(AshfxSampling, .wrap = ASHFX_WRAP_MIRROR)));

    ashfx_set_shader(fx, shader);
    ashfx_set_world(fx, (float[]){1, 0, 0, 0, 0.5f, 1, 0, 0, 0, 0, 1, 0, 4, 52, 0, 1});
    ashfx_draw_mesh(fx, mesh, &ASHFX(AshfxMeshDraw, .instance_format = shift_format, .instances = (float[]){0, 0, 20, 4}, .instance_count = 2));
    ashfx_reset_shader(fx);
    const AshfxVertex fan[] = {{44, 0, 0, ASHFX_WHITE, 0, 0}, {64, 0, 0, ASHFX_WHITE, 1, 0}, {64, 20, 0, ASHFX_WHITE, 1, 1}};
    ashfx_set_cull(fx, ASHFX_CULL_COUNTER_CLOCKWISE);
    ashfx_draw_vertices(fx, &ASHFX(AshfxVertices, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN, .vertices = fan, .vertex_count = 3),
                        &ASHFX(AshfxMeshDraw, .texture = art));
    FX(ashfx_free_mesh(fx, mesh));
    ashfx_destroy_vertex_format(corner_format);
    ashfx_destroy_vertex_format(shift_format);
}

static AshfxChain make_chain(AshfxRenderer *fx) {
    AshfxShader shader;
    AshfxChain chain;
    FX(ashfx_load_shader(fx, "tests/c/ghost.glsl", &shader));
    const AshfxPass passes[] = {ASHFX(AshfxPass, .shader = shader, .scale = 0.5f, .format = VK_FORMAT_R16G16B16A16_SFLOAT),
                                ASHFX(AshfxPass, .shader = shader, .input = {.from = ASHFX_INPUT_CHAIN})};
    FX(ashfx_create_chain(fx, passes, 2, &chain));
    FX(ashfx_set_pass_uniform(fx, chain, 1, "u_amount", (float[]){0.25f}, 1));
    FX(ashfx_set_pass_texture(fx, chain, 1, "iChannel1", (AshfxPassInput){.from = ASHFX_INPUT_LAST_FRAME, .pass = 0}, NULL));
    return chain;
}

void draw_scene(const char *path) {
    Rig rig = {.target = host_create_image(&host, UNORM, WIDTH, HEIGHT)};
    const AshfxRendererDesc desc = loan();
    static const AshfxColour nothing[WIDTH * HEIGHT];
    host_write(&host, rig.target, nothing);
    FX(ashfx_create_renderer(&desc, &rig.fx));
    AshfxRenderer *fx = rig.fx;
    FX(ashfx_add_output(fx, &ASHFX(AshfxOutputDesc, .format = UNORM, .width = WIDTH, .height = HEIGHT), &rig.output));
    AshfxFont font;
    AshfxPlayer player;
    FX(ashfx_load_font(fx, "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", NULL, &font));
    FX(ashfx_load_player(fx, FIXTURES "released/embers.json", &player));
    const AshfxSprite art = make_art(fx);
    FX(ashfx_set_player_media(fx, player, "coals.png", art, 0));
    const AshfxSurface screen = surface_of(fx, 48, 32), inset = surface_of(fx, 40, 32);
    const AshfxParameter glow[] = {{"radius", {6}}, {"threshold", {0.75f}}};
    const AshfxStep steps[] = {ASHFX(AshfxStep, .chain = make_chain(fx)),
                               ASHFX(AshfxStep, .effect = "Bloom", .parameters = glow, .parameter_count = 2),
                               ASHFX(AshfxStep, .effect = "Vignette")};

    for (int frame = 0; frame < 2; frame++) {
        FX(ashfx_set_inputs(fx, &ASHFX(AshfxInputs, .time = frame * 0.5, .time_delta = 0.5f, .frame = frame)));
        FX(ashfx_begin_frame(fx, rig.output));
        FX(ashfx_play(fx, player, screen));
        ashfx_begin_canvas(fx, ASHFX_CANVAS_PICTURE);
        ashfx_clear(fx, 0.125f, 0.25f, 0.375f, 1);
        draw_sprites(fx, art);
        draw_shapes_and_text(fx, font);
        ashfx_push_target(fx, inset);
        ashfx_set_view(fx, (AshfxRect){-10, -6, 20, 16}, 15);
        ashfx_set_alpha_test(fx, VK_TRUE, 200);
        ashfx_draw_sprite(fx, art, 0, 0);
        ashfx_set_alpha_test(fx, VK_FALSE, 0);
        ashfx_pop_target(fx);
        ashfx_draw_sprite(fx, screen, 8, 88);
        ashfx_draw_sprite(fx, inset, 64, 88);
        draw_meshes(fx, art);
        ashfx_post(fx, steps, COUNT(steps));
        ashfx_begin_canvas(fx, ASHFX_CANVAS_GUI);
        ashfx_draw_text(fx, "Score 1200", 120, 110, ashfx_rgba(255, 255, 0, 192), NULL);
        FX(finish_frame(rig));
    }
    uint8_t *pixels = host_read(&host, rig.target, SAMPLED);
    save_png(path, rig.target, pixels);
    free(pixels);
    close_rig(rig);
}
