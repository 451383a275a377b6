// The calls that the scene leaves out: changing and describing what has been made.
#include "rig.h"

static void textures_and_surfaces_change(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    const AshfxColour green = colour_of(GREEN), blue = colour_of(BLUE);
    const VkRect2D first = {{0, 0}, {1, 1}};
    const AshfxSprite sprite = solid(fx, WHITE);
    const AshfxSurface from = surface_of(fx, 1, 1), to = surface_of(fx, 1, 1);
    AshfxSprite red;
    FX(ashfx_create_texture(fx, &ASHFX(AshfxTextureDesc, .width = 1, .height = 1, .format = VK_FORMAT_R8_UNORM), "\xff", 1, &red));
    FX(ashfx_update_sprite(fx, sprite, first, &green, 4));
    FX(ashfx_set_origin(fx, sprite, -1, 0));
    FX(ashfx_write_texture(fx, from, first, &blue, 4));
    FX(ashfx_resize_surface(fx, to, 2, 1));
    FX(ashfx_copy_surface(fx, from, first, to, 1, 0));
    begin(rig);
    FX(ashfx_draw_sprite(fx, red, 0, 0));
    FX(ashfx_draw_sprite(fx, sprite, 0, 0));
    FX(ashfx_draw_sprite(fx, to, 2, 0));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, RED, GREEN, BLACK, BLUE);
    AshfxSpriteInfo info = ASHFX_INIT(AshfxSpriteInfo);
    FX(ashfx_get_sprite_info(fx, sprite, &info));
    EXPECT(info.origin_x == -1 && info.texel_size[0] == 1.0f / 128 && info.uvs[2] - info.uvs[0] == 1.0f / 128);
}

static void compressed_levels_are_chosen_by_a_sampling(Rig rig) {
    // Blocks of BC1, of which every texel has the first colour.
    const uint16_t red[4] = {0xf800}, blue[4] = {0x001f};
    const AshfxLevel levels[] = {{red, 8}, {blue, 8}};
    AshfxTextureData data = ASHFX(AshfxTextureData, .format = VK_FORMAT_BC1_RGB_UNORM_BLOCK, .width = 4, .height = 4,
                                  .levels = levels, .level_count = 2);
    AshfxSprite sprite, refused;
    FX(ashfx_create_sprite_from_data(rig.fx, &data, NULL, &sprite));
    data.width = 8;
    EXPECT(ashfx_create_sprite_from_data(rig.fx, &data, NULL, &refused) != ASHFX_STATUS_OK);
    const AshfxSampling samplings[] = {ASHFX_INIT(AshfxSampling), ASHFX(AshfxSampling, .min_level = 1),
                                       ASHFX(AshfxSampling, .bias = 4, .max_level = 0.25f), ASHFX(AshfxSampling, .bias = 4)};
    begin(rig);
    for (int x = 0; x < 4; x++) {
        FX(ashfx_set_sampling(rig.fx, &samplings[x]));
        FX(ashfx_draw_sprite(rig.fx, sprite, (float)x, 0));
    }
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, RED, BLUE, RED, BLUE);
}

static void surfaces_share_a_depth_buffer(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    const AshfxSurface owner = surface_of(fx, 2, 1), other = surface_of(fx, 2, 1);
    const AshfxSprite red = solid(fx, RED);
    FX(ashfx_share_depth(fx, other, owner));
    FX(ashfx_begin_canvas_on(fx, owner));
    FX(ashfx_set_depth_test(fx, VK_COMPARE_OP_LESS, VK_TRUE));
    FX(ashfx_draw_sprite(fx, red, 0, 0));
    FX(ashfx_push_targets(fx, &other, 1));
    FX(ashfx_set_depth(fx, 100));
    FX(ashfx_draw_sprite_ext(fx, red, 0, 0, 2, 1, 0, ASHFX_WHITE));
    FX(ashfx_pop_target(fx));
    FX(ashfx_unshare_depth(fx, other));
    FX(flush(fx));
    EXPECT_ROW(image_of(fx, other), BLACK, RED);
}

static void a_shader_describes_itself_and_takes_any_type(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    const AshfxShader shader = compile(fx, ASHFX_DIALECT_GAMEMAKER, NULL,
                                       "uniform ivec2 u_picks[2]; uniform mat2 u_turn; uniform bool u_on; uniform sampler2D u_map;"
                                       "void main() { gl_FragColor = vec4(u_picks[1].y == -3, u_turn[1][0], u_on, 1); }");
    AshfxShaderInfo info = ASHFX_INIT(AshfxShaderInfo);
    AshfxUniformInfo uniform = ASHFX_INIT(AshfxUniformInfo);
    AshfxSamplerInfo sampler = ASHFX_INIT(AshfxSamplerInfo);
    AshfxAttributeInfo attribute = ASHFX_INIT(AshfxAttributeInfo);
    FX(ashfx_get_shader_info(fx, shader, &info));
    EXPECT(!strcmp(info.name, "shader") && info.uniform_count == 3 && info.sampler_count == 1);
    FX(ashfx_get_uniform_info(fx, shader, 0, &uniform));
    EXPECT(!strcmp(uniform.name, "u_picks") && uniform.scalar == ASHFX_SCALAR_INT && uniform.rows == 2 && uniform.array_length == 2);
    FX(ashfx_get_sampler_info(fx, shader, 0, &sampler));
    EXPECT(!strcmp(sampler.name, "u_map") && !sampler.read);
    FX(ashfx_get_attribute_info(fx, shader, 0, &attribute));
    EXPECT(!strcmp(attribute.name, "in_Position") && attribute.rows == 3);
    FAILS(ashfx_get_uniform_info(fx, shader, 3, &uniform), INVALID, "no uniform 3");

    AshfxUniform picks, on;
    FAILS(ashfx_find_uniform(fx, shader, "u_pick", &picks), UNIFORM, "`u_picks`");
    FX(ashfx_find_uniform(fx, shader, "u_picks", &picks));
    FX(ashfx_find_uniform(fx, shader, "u_on", &on));
    const int32_t numbers[] = {0, 0, 0, -3, 0, 0};
    FAILS(ashfx_set_uniform_i(fx, picks, numbers, 3), UNIFORM, "takes 2 numbers");
    FAILS(ashfx_set_uniform_i(fx, picks, numbers, 6), UNIFORM, "holds 4 numbers");
    FAILS(ashfx_set_uniform_i(fx, (AshfxUniform){shader, 9}, numbers, 1), INVALID, "no uniform 9");
    FX(ashfx_prepare_output(fx, rig.output, shader, ASHFX_BLEND_NORMAL));
    const AshfxSprite white = solid(fx, WHITE);
    begin(rig);
    FX(ashfx_set_shader(fx, shader));
    FX(ashfx_draw_sprite(fx, white, 0, 0));
    FX(ashfx_set_uniform_i(fx, picks, numbers, 4));
    FX(ashfx_draw_sprite(fx, white, 1, 0));
    FX(ashfx_set_uniform(fx, shader, "u_turn", (float[]){0, 0, 1, 0}, 4));
    FX(ashfx_draw_sprite(fx, white, 2, 0));
    FX(ashfx_set_uniform_u(fx, on, (uint32_t[]){1}, 1));
    FX(ashfx_draw_sprite(fx, white, 3, 0));
    double read[4];
    FX(ashfx_get_uniform(fx, shader, "u_picks", read, 4));
    EXPECT(read[3] == -3);
    FX(ashfx_free_shader(fx, shader));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, BLACK, RED, RED | GREEN, WHITE);
}

static void bare_instances_read_a_storage_buffer(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    const AshfxShader shader = compile(
        fx, ASHFX_DIALECT_VULKAN,
        "#version 450\nlayout(location = 0) flat out int place; void main() { place = gl_InstanceIndex;"
        "gl_Position = vec4(float(place + gl_VertexIndex % 2) / 2.0 - 1.0, gl_VertexIndex / 2 * 2 - 1, 0, 1); }",
        "#version 450\nlayout(location = 0) flat in int place; layout(location = 0) out vec4 colour;"
        "readonly buffer Inks { vec4 inks[]; }; void main() { colour = inks[place]; }");
    AshfxBufferInfo info = ASHFX_INIT(AshfxBufferInfo);
    FX(ashfx_get_buffer_info(fx, shader, 0, &info));
    EXPECT(!strcmp(info.name, "Inks") && info.stride == 16 && info.read);
    const float inks[3][4] = {{1, 0, 0, 1}, {0, 1, 0, 1}};
    AshfxBuffer buffer;
    FX(ashfx_create_buffer(fx, "inks", inks, sizeof inks, &buffer));
    FX(ashfx_update_buffer(fx, buffer, 32, (float[]){0, 0, 1, 1}, 16));
    begin(rig);
    FX(ashfx_set_shader(fx, shader));
    FAILS(ashfx_set_buffer(fx, shader, "Inks", (AshfxBufferRange){buffer, 0, 64}), UNIFORM, "48 bytes");
    FX(ashfx_set_buffer(fx, shader, "Inks", (AshfxBufferRange){buffer, 0, VK_WHOLE_SIZE}));
    FX(ashfx_draw_vertices(fx, &ASHFX(AshfxVertices, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, .bare = VK_TRUE, .vertex_count = 4),
                           &ASHFX(AshfxMeshDraw, .instance_count = 3)));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, RED, GREEN, BLUE, BLACK);
}

static void a_player_takes_media_and_controls(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    const char *code = "void mainImage(out vec4 c, vec2 p) { c = vec4(texture(iChannel1, p).r, shade(), iMouse.x, 1); }";
    const AshfxSurface surface = surface_of(fx, 1, 1);
    AshfxPlayer player;
    FX(ashfx_compile_player(fx, &ASHFX(AshfxShaderDesc, .dialect = ASHFX_DIALECT_SHADERTOY, .fragment = code,
                                       .common = "float shade() { return iTime; }"),
                            &player));
    FAILS(ashfx_play(fx, player, surface), MISSING_MEDIA, "iChannel1");
    AshfxMediaInfo media = ASHFX_INIT(AshfxMediaInfo);
    FX(ashfx_get_player_media(fx, player, 0, &media));
    EXPECT(media.channel == 1 && media.texture.id == 0);
    FX(ashfx_set_player_media(fx, player, media.name, solid(fx, RED), 0));
    FX(ashfx_set_player_pointer(fx, player, 1, 0, VK_TRUE));
    FX(ashfx_seek_player(fx, player, 0.2));
    FX(ashfx_pause_player(fx, player, VK_TRUE));
    FX(ashfx_play(fx, player, surface));
    FX(flush(fx));
    EXPECT_ROW(image_of(fx, surface), 0xff33ff);
    AshfxPlayerInfo info = ASHFX_INIT(AshfxPlayerInfo);
    FX(ashfx_get_player_info(fx, player, &info));
    EXPECT(info.time == 0.2 && info.paused && info.shader_count == 1 && info.media_count == 1 && info.buffers[0].id == 0);
    FX(ashfx_free_player(fx, player));
    FAILS(ashfx_get_shader_info(fx, info.shaders[0], &ASHFX_INIT(AshfxShaderInfo)), STALE_HANDLE, "shader");
}

static void files_load_from_memory_too(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    size_t size;
    AshfxSprite loaded, decoded;
    AshfxPlayer player;
    AshfxShader shader;
    AshfxFont font;
    AshfxSpriteInfo one = ASHFX_INIT(AshfxSpriteInfo), other = one;
    char *file = read_file(FIXTURES "released/ramp.png", &size);
    FX(ashfx_decode_sprite(fx, file, size, NULL, &decoded));
    FX(ashfx_load_sprite(fx, FIXTURES "released/ramp.png", NULL, &loaded));
    FX(ashfx_get_sprite_info(fx, decoded, &one));
    FX(ashfx_get_sprite_info(fx, loaded, &other));
    EXPECT(one.width > 1 && one.width == other.width);
    free(file);

    file = read_file(FIXTURES "released/embers.ashfx", &size);
    FX(ashfx_decode_player(fx, file, size, &player));
    FAILS(ashfx_decode_shader(fx, file, size, &shader), SHADER, "holds a project");
    free(file);
    file = read_file(FIXTURES "released/embers.json", &size);
    FX(ashfx_compile_player_json(fx, file, &player));
    free(file);

    float width, height;
    FX(ashfx_load_sprite_font(fx, FIXTURES "released/ramp.png", &ASHFX(AshfxSpriteFontDesc, .characters = "é"), &font));
    FX(ashfx_measure_text(fx, "éé", &ASHFX(AshfxTextStyle, .font = font), &width, &height));
    EXPECT(width == 2.0f * (float)one.width && height == (float)one.height);
    FX(ashfx_free_font(fx, font));
    FAILS(ashfx_decode_font(fx, "junk", 4, NULL, &font), DATA, "TrueType");
}

void test_resources(void) {
    void (*const tests[])(Rig) = {
        textures_and_surfaces_change,
        compressed_levels_are_chosen_by_a_sampling,
        surfaces_share_a_depth_buffer,
        a_shader_describes_itself_and_takes_any_type,
        bare_instances_read_a_storage_buffer,
        a_player_takes_media_and_controls,
        files_load_from_memory_too,
    };
    run_each(tests, COUNT(tests));
}
