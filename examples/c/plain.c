// A host in plain C, whose Vulkan 1.1 device has nothing enabled. ashfx runs its scene through a Shadertoy shader, and
// draws sprites and a HUD on the result. scripts/check-c builds it.
#include <ashfx.h>

#include "host.h"

#define FX(call) REQUIRE((call) == ASHFX_STATUS_OK, "%s", ashfx_last_error())

enum { WIDTH = 640, HEIGHT = 360, SPARKS = 48 };

// The lower third becomes a lake, which mirrors the rest.
static const char LAKE[] = "void mainImage(out vec4 colour, in vec2 pixel) {\n"
                           "    vec2 uv = pixel / iResolution.xy;\n"
                           "    float depth = max(1.0 / 3.0 - uv.y, 0.0);\n"
                           "    uv += vec2(0.06 * depth * sin(pixel.y * 0.4 + iTime * 4.0), 2.0 * depth);\n"
                           "    colour = texture(iChannel0, uv);\n"
                           "    if (depth > 0.0) colour.rgb *= vec3(0.75, 0.75, 0.875);\n"
                           "}\n";

// What the engine would have rendered: a sky, a sun and some hills.
static void paint_scene(const Host *host, Image scene) {
    static AshfxColour pixels[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const bool is_hill = y > 170 + abs(x % 160 - 80) * 3 / 4;
            const bool is_sun = (x - 480) * (x - 480) + (y - 130) * (y - 130) < 40 * 40;
            pixels[y][x] = is_hill  ? ashfx_rgba(32, 40, 64, 255)
                           : is_sun ? ashfx_rgba(255, 224, 128, 255)
                                    : ashfx_rgba((uint8_t)(y * 2 / 3), 64, 128, 255);
        }
    }
    host_write(host, scene, pixels);
}

static AshfxSprite make_spark(AshfxRenderer *fx) {
    AshfxColour pixels[9][9];
    for (int y = 0; y < 9; y++) {
        for (int x = 0; x < 9; x++) pixels[y][x] = ashfx_rgba(255, 255, 255, abs(x - 4) + abs(y - 4) < 4 ? 255 : 0);
    }
    AshfxSprite spark;
    FX(ashfx_create_sprite(fx, 9, 9, pixels, sizeof pixels, &ASHFX(AshfxSpriteDesc, .origin_x = 4, .origin_y = 4), &spark));
    return spark;
}

// Draws need not be checked one by one: ashfx_submitted returns the first that was bad.
static void draw_hud(AshfxRenderer *fx, AshfxSprite spark, int frame) {
    ashfx_begin_canvas(fx, ASHFX_CANVAS_GUI);
    ashfx_draw_rectangle(fx, (AshfxRect){16, 16, 208, 56}, 8, 0, ashfx_rgba(0, 0, 0, 255));
    ashfx_draw_rectangle(fx, (AshfxRect){24, 52, 144, 12}, 0, 0, ashfx_rgba(232, 56, 80, 255));
    ashfx_draw_text(fx, "Hello from C", 24, 24, ASHFX_WHITE, &ASHFX(AshfxTextStyle, .size = 16));

    AshfxSpriteDraw sparks[SPARKS];
    for (int i = 0; i < SPARKS; i++) {
        const float x = (float)((i * i * 37 + i * 53 + frame) % WIDTH), y = (float)(84 + i * 29 % 31);
        sparks[i] = (AshfxSpriteDraw){spark, x, y, 0.5f, 0.5f, (float)frame, ashfx_rgba(255, 200, 80, 160)};
    }
    ashfx_set_blend(fx, ASHFX_BLEND_ADD);
    ashfx_draw_sprites(fx, sparks, SPARKS, 0);

    ashfx_set_blend(fx, ASHFX_BLEND_NORMAL);
    ashfx_set_effect(fx, "Outline", &(AshfxParameter){"colour", {0, 1, 0, 1}}, 1);
    ashfx_draw_sprite_ext(fx, spark, 196, 42, 3, 3, 0, ASHFX_WHITE);
}

int main(int argc, char **argv) {
    const Options options = read_options(argc, argv);
    Host host;
    const VkDeviceCreateInfo device = host_start(&host, options.validate);
    host_create_device(&host, &device);
    const Image scene = host_create_image(&host, VK_FORMAT_R8G8B8A8_UNORM, WIDTH, HEIGHT);
    const Image screen = host_create_image(&host, VK_FORMAT_R8G8B8A8_SRGB, WIDTH, HEIGHT);
    paint_scene(&host, scene);

    AshfxRenderer *fx;
    AshfxOutput output;
    AshfxSurface picture;
    AshfxShader lake;
    FX(ashfx_create_renderer(&ASHFX(AshfxRendererDesc, .get_instance_proc_addr = vkGetInstanceProcAddr,
                                    .instance = host.instance, .physical_device = host.physical, .device = host.device,
                                    .queue_family = host.family),
                             &fx));
    FX(ashfx_add_output(fx, &ASHFX(AshfxOutputDesc, .format = screen.format, .width = WIDTH, .height = HEIGHT), &output));
    FX(ashfx_import_surface(fx, &ASHFX(AshfxSharedImage, .image = scene.image, .view = scene.view,
                                       .format = scene.format, .width = WIDTH, .height = HEIGHT),
                            &picture));
    FX(ashfx_compile_shader(fx, &ASHFX(AshfxShaderDesc, .dialect = ASHFX_DIALECT_SHADERTOY, .fragment = LAKE), &lake));
    const AshfxSprite spark = make_spark(fx);

    for (int frame = 0; frame < options.frames; frame++) {
        FX(ashfx_begin_frame(fx, output));
        FX(ashfx_show(fx, picture));
        FX(ashfx_post(fx, &ASHFX(AshfxStep, .shader = lake), 1));
        draw_hud(fx, spark, frame);

        AshfxRecording recording;
        VkCommandBuffer commands = host_begin(&host);
        FX(ashfx_record_to(fx, commands, screen.image, screen.view, VK_IMAGE_LAYOUT_UNDEFINED,
                           VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, &recording));
        host_submit(&host, commands);
        FX(ashfx_submitted(fx, recording));
        host_wait(&host, commands);
        FX(ashfx_finished(fx, recording));
    }

    uint8_t *pixels = host_read(&host, screen, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    if (options.out) save_png(options.out, screen, pixels);
    EXPECT_PIXEL(screen, pixels, 480, 130, 0xffe080); // the sun
    EXPECT_PIXEL(screen, pixels, 480, 350, 0xbfa870); // and its reflection
    EXPECT_PIXEL(screen, pixels, 80, 230, 0x202840);  // a hill
    EXPECT_PIXEL(screen, pixels, 100, 58, 0xe83850);  // the bar
    EXPECT_PIXEL(screen, pixels, 24, 30, 0xffffff);   // the H
    EXPECT_PIXEL(screen, pixels, 197, 43, 0xffffff);  // the large spark
    EXPECT_PIXEL(screen, pixels, 209, 43, 0x00ff00);  // and its outline
    free(pixels);

    ashfx_destroy_renderer(fx);
    host_destroy_image(&host, screen);
    host_destroy_image(&host, scene);
    host_stop(&host);
    puts("The C host's pixels are right");
    return 0;
}
