// Whatever C can pass wrongly is an error that says why, and the renderer goes on working.
#include <math.h>

#include "rig.h"

static const char NOT_UTF8[] = "caf\xe9";
static const AshfxSprite NO_SPRITE;

static void expect_working(Rig rig) {
    FX(ashfx_abandon_frame(rig.fx));
    // This takes the report of the first bad draw.
    flush(rig.fx);
    begin(rig);
    FX(ashfx_draw_sprite(rig.fx, solid(rig.fx, GREEN), 1, 0));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, BLACK, GREEN, BLACK, BLACK);
}

static void a_bad_loan(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    AshfxRendererDesc desc;
#define LENDING(change) (desc = loan(), desc.change, ashfx_create_renderer(&desc, &fx))
    FAILS(ashfx_create_renderer(NULL, &fx), INVALID, "`AshfxRendererDesc` is null");
    EXPECT(!fx);
    FAILS(LENDING(get_instance_proc_addr = NULL), INVALID, "`get_instance_proc_addr` is null");
    FAILS(LENDING(instance = VK_NULL_HANDLE), INVALID, "`instance` is null");
    FAILS(LENDING(physical_device = VK_NULL_HANDLE), INVALID, "`physical_device` is null");
    FAILS(LENDING(device = VK_NULL_HANDLE), INVALID, "`device` is null");
    FAILS(LENDING(queue_family = 99), UNSUPPORTED, "queue");
    FAILS(LENDING(api_version = VK_API_VERSION_1_0), UNSUPPORTED, "1.1");
    FAILS(LENDING(features = 1u << 30), INVALID, "0x40000000 is no AshfxFeatures");
    FAILS(LENDING(free_memory = (AshfxFreeFn)(PFN_vkVoidFunction)abort), INVALID, "both");
    FAILS(LENDING(cache_dir = NOT_UTF8), INVALID, "UTF-8");
    FAILS(LENDING(page_size = ~0u), LIMIT, "page");
    FAILS(ashfx_create_renderer(&desc, NULL), INVALID, "`renderer` is null");
    FX(ashfx_destroy_renderer(NULL));
}

static void null_pointers(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    AshfxSprite sprite = solid(fx, RED);
    AshfxShader shader;
    AshfxRecording recording;
    begin(rig);
    FAILS(ashfx_draw_sprite(NULL, sprite, 0, 0), INVALID, "`renderer` is null");
    FAILS(ashfx_get_stats(NULL, &ASHFX_INIT(AshfxStats)), INVALID, "`renderer` is null");
    FAILS(ashfx_get_stats(fx, NULL), INVALID, "null");
    FAILS(ashfx_draw_sprites(fx, NULL, 1, 0), INVALID, "`draws` is null");
    FX(ashfx_draw_sprites(fx, NULL, 0, 0));
    FAILS(ashfx_draw_sprite_detailed(fx, NULL, NULL), INVALID, "`draw` is null");
    FAILS(ashfx_draw_text(fx, NULL, 0, 0, ASHFX_WHITE, NULL), INVALID, "`text` is null");
    FAILS(ashfx_draw_vertices(fx, &ASHFX(AshfxVertices, .vertex_count = 1), NULL), INVALID, "`vertices` is null");
    FAILS(ashfx_draw_vertices(fx, &ASHFX(AshfxVertices, .index_count = 1), NULL), INVALID, "`indices` is null");
    FAILS(ashfx_set_world(fx, NULL), INVALID, "`world` is null");
    FAILS(ashfx_post(fx, NULL, 1), INVALID, "null");
    FAILS(ashfx_create_sprite(fx, 1, 1, "RGBA", 4, NULL, NULL), INVALID, "`sprite` is null");
    FAILS(ashfx_create_sprite(fx, 1, 1, NULL, 4, NULL, &sprite), INVALID, "`rgba` is null");
    EXPECT(sprite.id == 0);
    FAILS(ashfx_compile_shader(fx, &ASHFX_INIT(AshfxShaderDesc), &shader), INVALID, "`fragment` is null");
    FAILS(ashfx_import_texture(fx, &ASHFX_INIT(AshfxSharedImage), &sprite), INVALID, "`image` is null");
    FAILS(ashfx_save_png(NULL, "never.png"), INVALID, "`pixels` is null");
    FAILS(ashfx_record(fx, VK_NULL_HANDLE, &recording), INVALID, "`commands` is null");
    FAILS(ashfx_record_to(fx, NULL, rig.target.image, VK_NULL_HANDLE, SAMPLED, SAMPLED, &recording), INVALID, "`view` is null");
    expect_working(rig);
}

static void zero_stale_and_foreign_handles(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    // Made in the same order, so that only the renderer tells them apart.
    const Rig other = open_rig();
    const AshfxSprite own = solid(fx, RED), foreign = solid(other.fx, RED), freed = solid(fx, RED);
    FX(ashfx_free_sprite(fx, freed));
    solid(fx, BLUE);
    FAILS(ashfx_begin_frame(fx, other.output), STALE_HANDLE, "another renderer's");
    FAILS(ashfx_begin_frame(fx, (AshfxOutput){0}), STALE_HANDLE, "zero");
    begin(rig);
    FX(ashfx_draw_sprite(fx, own, 0, 0));
    const AshfxSprite bad[] = {NO_SPRITE, foreign, freed, {~0ull}, {0x1234567800000001}};
    for (size_t i = 0; i < COUNT(bad); i++) {
        FAILS(ashfx_draw_sprite(fx, bad[i], 0, 0), STALE_HANDLE, "sprite");
        FAILS(ashfx_cover(fx, bad[i]), STALE_HANDLE, "sprite");
        FAILS(ashfx_free_sprite(fx, bad[i]), STALE_HANDLE, "sprite");
        FAILS(ashfx_get_sprite_info(fx, bad[i], &ASHFX_INIT(AshfxSpriteInfo)), STALE_HANDLE, "sprite");
    }
    FAILS(ashfx_set_shader(fx, (AshfxShader){0}), STALE_HANDLE, "shader");
    FAILS(ashfx_set_uniform_f(fx, (AshfxUniform){{0}, 0}, &(float){0}, 1), STALE_HANDLE, "shader");
    FAILS(ashfx_draw_mesh(fx, (AshfxMesh){0}, NULL), STALE_HANDLE, "mesh");
    FAILS(ashfx_draw_text(fx, "a", 0, 0, ASHFX_WHITE, &ASHFX(AshfxTextStyle, .font = {77})), STALE_HANDLE, "font");
    FAILS(ashfx_free_buffer(fx, (AshfxBuffer){0}), STALE_HANDLE, "buffer");
    FAILS(ashfx_free_chain(fx, (AshfxChain){0}), STALE_HANDLE, "chain");
    FAILS(ashfx_restart_player(fx, (AshfxPlayer){0}), STALE_HANDLE, "player");
    FAILS(ashfx_show(fx, NO_SPRITE), STALE_HANDLE, "surface");
    FAILS(ashfx_begin_canvas_on(fx, own), STALE_HANDLE, "surface");

    AshfxRecording recording;
    VkCommandBuffer commands = host_begin(&host);
    FX(ashfx_record(other.fx, commands, &recording));
    FAILS(ashfx_finished(fx, recording), INVALID, "another renderer's");
    FAILS(ashfx_finished(other.fx, (AshfxRecording){recording.renderer, 9}), INVALID, "not been made");
    FX(complete(other.fx, commands, recording));
    close_rig(other);
    expect_working(rig);
}

static void bad_enums_strings_and_numbers(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    AshfxSprite sprite = solid(fx, RED), made;
    AshfxOutput output;
    AshfxShader shader;
    const AshfxSpriteDraw draw = {sprite, 0, 0, 1, 1, 0, ASHFX_WHITE};
    begin(rig);
    FAILS(ashfx_begin_canvas(fx, (AshfxCanvas)4), INVALID, "4 is no AshfxCanvas");
    FAILS(ashfx_set_blend(fx, (AshfxBlend)-1), INVALID, "-1 is no AshfxBlend");
    FAILS(ashfx_set_sampling(fx, &ASHFX(AshfxSampling, .wrap = (AshfxWrap)256)), INVALID, "256 is no AshfxWrap");
    FAILS(ashfx_set_depth_test(fx, (VkCompareOp)8, VK_TRUE), INVALID, "a comparison cannot be 8");
    FAILS(ashfx_set_blend_factors(fx, VK_BLEND_FACTOR_SRC1_COLOR, 0, 0, 0, 0, 0), INVALID, "SRC1_COLOR");
    FAILS(ashfx_set_colour_mask(fx, 0x101), INVALID, "colour mask");
    FAILS(ashfx_draw_vertices(fx, &ASHFX(AshfxVertices, .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST), NULL), INVALID, "PATCH_LIST");
    FAILS(ashfx_create_surface(fx, &ASHFX(AshfxSurfaceDesc, .width = 1, .height = 1, .format = VK_FORMAT_D16_UNORM), &made),
          INVALID, "R8G8B8A8_UNORM");
#define ADDING(...) ashfx_add_output(fx, &ASHFX(AshfxOutputDesc, .width = 1, .height = 1, __VA_ARGS__), &output)
    FAILS(ADDING(.format = (VkFormat)9999), INVALID, "9999 is no VkFormat");
    EXPECT(ADDING(.format = VK_FORMAT_UNDEFINED) != ASHFX_STATUS_OK);
    EXPECT(ADDING(.format = UNORM, .pass = &ASHFX(AshfxHostPass, .samples = 3)) != ASHFX_STATUS_OK);
    EXPECT(ADDING(.format = UNORM, .pass = &ASHFX(AshfxHostPass, .attachment = 5)) != ASHFX_STATUS_OK);

    FAILS(ashfx_draw_text(fx, NOT_UTF8, 0, 0, ASHFX_WHITE, NULL), INVALID, "`text` is not UTF-8");
    FAILS(ashfx_load_sprite(fx, NOT_UTF8, NULL, &made), INVALID, "`path` is not UTF-8");
    FAILS(ashfx_load_sprite(fx, "no such file.png", NULL, &made), FILE, "no such file.png");
    FAILS(ashfx_decode_sprite(fx, "junk", 4, NULL, &made), DATA, "PNG");
    FAILS(ashfx_decode_shader(fx, "junk", 4, &shader), SHADER, "precompiled");
    FAILS(ashfx_compile_shader(fx, &ASHFX(AshfxShaderDesc, .name = "typo", .fragment = "void main() { oops; }"), &shader),
          SHADER, "oops");
    FAILS(ashfx_set_effect(fx, "Sparkle", NULL, 0), INVALID, "there are ColourOverlay");
    FAILS(ashfx_set_effect(fx, "Blur", &(AshfxParameter){"width", {1}}, 1), INVALID, "there are radius");
    FAILS(ashfx_set_effect(fx, "Outline", &(AshfxParameter){"neighbours", {5}}, 1), INVALID, "cannot be 5");
    FAILS(ashfx_set_effect(fx, "Bloom", NULL, 0), INVALID, "only a post step");

    FAILS(ashfx_draw_rectangle(fx, (AshfxRect){0, 0, NAN, 1}, 0, 0, ASHFX_WHITE), INVALID, "NaN");
    FAILS(ashfx_draw_sprite_detailed(fx, &draw, &ASHFX(AshfxSpriteDetail, .size = (float[]){1, INFINITY})), INVALID, "finite");
    FAILS(ashfx_draw_text(fx, "a", 0, 0, ASHFX_WHITE, &ASHFX(AshfxTextStyle, .size = NAN)), INVALID, "NaN");
    FAILS(ashfx_draw_sprites(fx, &draw, 1, 8), INVALID, "stride");
    FAILS(ashfx_draw_sprites(fx, &draw, 1, 33), INVALID, "aligned");
    FAILS(ashfx_draw_sprites(fx, &draw, SIZE_MAX, 0), INVALID, "cannot have");
    FAILS(ashfx_create_sprite(fx, 2, 2, "RGBA", 4, NULL, &made), INVALID, "16 bytes");
    FAILS(ashfx_create_sprite(fx, ~0u, ~0u, "RGBA", 4, NULL, &made), LIMIT, "each side");
    FAILS(ashfx_update_sprite(fx, sprite, (VkRect2D){{0, 0}, {~0u, ~0u}}, "RGBA", 4), INVALID, "4 bytes are not");
    FAILS(ashfx_create_surface(fx, &ASHFX_INIT(AshfxSurfaceDesc), &made), LIMIT, "0x0");
    FAILS(ashfx_post(fx, &ASHFX_INIT(AshfxStep), 1), INVALID, "exactly one");
    FAILS(ashfx_post(fx, &ASHFX(AshfxStep, .effect = "Wind"), 1), INVALID, "only for sprites");

    AshfxVertexFormat *format;
    const AshfxElement overlapping[] = {ASHFX(AshfxElement, .name = "a", .format = VK_FORMAT_R32G32_SFLOAT),
                                        ASHFX(AshfxElement, .name = "b", .format = VK_FORMAT_R32_SFLOAT, .offset = 4)};
    FAILS(ashfx_create_vertex_format(overlapping, 2, 8, &format), INVALID, "end at 8");
    FAILS(ashfx_create_vertex_format(overlapping, 1, 4, &format), INVALID, "the stride is 4");
    AshfxRecording recording;
    FAILS(ashfx_record_to(fx, NULL, rig.target.image, rig.target.view, (VkImageLayout)77, SAMPLED, &recording), INVALID,
          "77 is no VkImageLayout");
    expect_working(rig);
}

static void calls_out_of_order(Rig rig) {
    AshfxRenderer *fx = rig.fx;
    const AshfxSprite red = solid(fx, RED);
    FAILS(ashfx_draw_sprite(fx, red, 0, 0), INVALID, "no canvas");
    FAILS(ashfx_begin_canvas(fx, ASHFX_CANVAS_GUI), INVALID, "no frame");
    FAILS(ashfx_post(fx, NULL, 0), INVALID, "no frame");
    FAILS(finish_frame(rig), INVALID, "no frame");
    FAILS(flush(fx), INVALID, "no canvas");

    begin(rig);
    FX(ashfx_draw_sprite(fx, red, 0, 0));
    FAILS(ashfx_begin_frame(fx, rig.output), INVALID, "open already");
    FX(ashfx_draw_sprite(fx, red, 1, 0));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, RED, RED, BLACK, BLACK);
    FAILS(ashfx_draw_sprite(fx, red, 0, 0), INVALID, "no canvas");

    begin(rig);
    FAILS(ashfx_pop_state(fx), INVALID, "no matching");
    FAILS(ashfx_pop_target(fx), INVALID, "no matching");
    FAILS(ashfx_end_timed(fx), INVALID, "no timed pass");
    FAILS(ashfx_end_sort(fx), INVALID, "no sort");
    FX(ashfx_begin_canvas(fx, ASHFX_CANVAS_GUI));
    FAILS(flush(fx), INVALID, "drawn on its output");
    FAILS(ashfx_begin_canvas(fx, ASHFX_CANVAS_PICTURE), INVALID, "must come before");
    FAILS(ashfx_post(fx, &ASHFX(AshfxStep, .effect = "Greyscale"), 1), INVALID, "came after");
    AshfxRecording recording;
    VkCommandBuffer commands = host_begin(&host);
    FAILS(ashfx_record_for_pass(fx, commands, &recording), INVALID, "record_to");
    host_wait(&host, commands);
    expect_working(rig);
}

// They are on the heap, so that AddressSanitizer sees a read or a write past their ends.
static void structures_of_other_versions(Rig rig) {
    typedef struct {
        size_t struct_size;
        const char *name;
        uint32_t width, height;
    } OlderDesc;
    typedef struct {
        size_t struct_size;
        uint32_t width, height;
    } OlderInfo;
    typedef struct {
        AshfxStep step;
        uint64_t added;
    } NewerStep;
    typedef struct {
        AshfxSpriteInfo info;
        uint64_t added;
    } NewerInfo;

    AshfxSurface surface;
    OlderDesc *desc = malloc(sizeof *desc);
    *desc = ASHFX(OlderDesc, .width = 2, .height = 1);
    FX(ashfx_create_surface(rig.fx, (void *)desc, &surface));
    OlderInfo *older = malloc(sizeof *older);
    *older = ASHFX_INIT(OlderInfo);
    FX(ashfx_get_sprite_info(rig.fx, surface, (void *)older));
    EXPECT(older->struct_size == sizeof *older && older->width == 2 && older->height == 1);
    free(desc), free(older);

    NewerInfo newer = {{.struct_size = sizeof newer}, 7};
    FX(ashfx_get_sprite_info(rig.fx, surface, &newer.info));
    EXPECT(newer.info.width == 2 && newer.added == 0);
    const AshfxParameter red = {"colour", {1, 0, 0, 1}};
    NewerStep steps[] = {
        {{.struct_size = sizeof steps[0], .effect = "Greyscale"}, 0},
        {{.struct_size = sizeof steps[0], .effect = "ColourOverlay", .parameters = &red, .parameter_count = 1}, 0}};
    FX(ashfx_post_process(rig.fx, solid(rig.fx, BLUE), surface, &steps[0].step, 2));
    FX(flush(rig.fx));
    EXPECT_ROW(image_of(rig.fx, surface), RED, RED);
    steps[1].added = 1;
    FAILS(ashfx_post_process(rig.fx, surface, surface, &steps[0].step, 2), INVALID, "newer than ashfx");

    const size_t never_set[] = {0, 13, SIZE_MAX - 7};
    for (size_t i = 0; i < COUNT(never_set); i++) {
        FAILS(ashfx_get_stats(rig.fx, &(AshfxStats){.struct_size = never_set[i]}), INVALID, "sizeof(AshfxStats)");
    }
}

static void count_message(void *user, AshfxLogLevel level, const char *message) {
    ((int *)user)[level] += strstr(message, "u_unset") != NULL;
}

static void failures_and_warnings_are_logged(Rig rig) {
    int counts[3] = {0};
    const AshfxShader shader = compile(rig.fx, ASHFX_DIALECT_GAMEMAKER, NULL,
                                       "uniform sampler2D u_unset; void main() { gl_FragColor = texture2D(u_unset, vec2(0)); }");
    FX(ashfx_set_log_callback(count_message, counts));
    FAILS(ashfx_set_uniform(rig.fx, shader, "u_unset", &(float){0}, 1), UNIFORM, "it is a sampler");
    begin(rig);
    FX(ashfx_set_shader(rig.fx, shader));
    FX(ashfx_cover(rig.fx, solid(rig.fx, RED)));
    FX(ashfx_set_log_callback(NULL, NULL));
    FAILS(ashfx_set_uniform(rig.fx, shader, "u_unset", &(float){0}, 1), UNIFORM, "it is a sampler");
    EXPECT(counts[ASHFX_LOG_LEVEL_ERROR] == 1 && counts[ASHFX_LOG_LEVEL_WARNING] == 1);
}

void test_misuse(void) {
    void (*const tests[])(Rig) = {
        a_bad_loan,
        null_pointers,
        zero_stale_and_foreign_handles,
        bad_enums_strings_and_numbers,
        calls_out_of_order,
        structures_of_other_versions,
        failures_and_warnings_are_logged,
    };
    run_each(tests, COUNT(tests));
}

void test_bare_library(void) {
    const Rig rig = open_rig();
    AshfxShader shader;
    AshfxPlayer player;
    AshfxFont font;
    FAILS(ashfx_compile_shader(rig.fx, &ASHFX(AshfxShaderDesc, .fragment = ""), &shader), NOT_BUILT, "`compiler`");
    FAILS(ashfx_compile_player_json(rig.fx, "{}", &player), NOT_BUILT, "`compiler`");
    FAILS(ashfx_load_shader(rig.fx, FIXTURES "released/grade.fsh", &shader), SHADER, "compiler");
    FAILS(ashfx_load_font(rig.fx, "any.ttf", NULL, &font), NOT_BUILT, "`text`");
    FX(ashfx_load_player(rig.fx, FIXTURES "released/embers.ashfx", &player));
    FX(ashfx_load_shader(rig.fx, "shaders/compiled/colour_overlay.ashfx", &shader));
    FX(ashfx_set_uniform(rig.fx, shader, "u_colour", (float[]){0, 0, 1, 1}, 4));
    FX(ashfx_set_uniform(rig.fx, shader, "u_amount", (float[]){1}, 1));
    begin(rig);
    FX(ashfx_draw_text(rig.fx, "H", 0, -3, colour_of(RED), NULL));
    FX(ashfx_set_shader(rig.fx, shader));
    FX(ashfx_draw_rectangle(rig.fx, (AshfxRect){1, 0, 3, 1}, 0, 0, ASHFX_WHITE));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, RED, BLUE, BLUE, BLUE);
    close_rig(rig);
}
