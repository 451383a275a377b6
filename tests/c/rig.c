// The tests of the C interface, which scripts/check-c runs from the top of the checkout.
//   tests SCENE.png   runs all, and writes the picture that scene.rs compares with its own
//   tests --bare      runs those for a library without the compiler and font files
#include "rig.h"

Host host;

AshfxRendererDesc loan(void) {
    return ASHFX(AshfxRendererDesc, .get_instance_proc_addr = vkGetInstanceProcAddr, .instance = host.instance,
                 .physical_device = host.physical, .device = host.device, .queue_family = host.family,
                 .debug_utils = VK_TRUE, .page_size = 128, .compile_threads = 1);
}

Rig open_rig(void) {
    Rig rig = {.target = host_create_image(&host, UNORM, 4, 1)};
    const AshfxRendererDesc desc = loan();
    FX(ashfx_create_renderer(&desc, &rig.fx));
    FX(ashfx_add_output(rig.fx, &ASHFX(AshfxOutputDesc, .format = UNORM, .width = 4, .height = 1), &rig.output));
    host_write(&host, rig.target, (AshfxColour[4]){{0}});
    return rig;
}

void close_rig(Rig rig) {
    FX(ashfx_destroy_renderer(rig.fx));
    host_destroy_image(&host, rig.target);
}

void run_each(void (*const tests[])(Rig), size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Rig rig = open_rig();
        tests[i](rig);
        close_rig(rig);
    }
}

AshfxColour colour_of(uint32_t rgb) {
    return ashfx_rgba((uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255);
}

AshfxSprite solid(AshfxRenderer *fx, uint32_t rgb) {
    const AshfxColour colour = colour_of(rgb);
    AshfxSprite sprite;
    FX(ashfx_create_sprite(fx, 1, 1, &colour, sizeof colour, NULL, &sprite));
    return sprite;
}

AshfxSurface surface_of(AshfxRenderer *fx, uint32_t width, uint32_t height) {
    AshfxSurface surface;
    FX(ashfx_create_surface(fx, &ASHFX(AshfxSurfaceDesc, .width = width, .height = height), &surface));
    return surface;
}

AshfxShader compile(AshfxRenderer *fx, AshfxDialect dialect, const char *vertex, const char *fragment) {
    AshfxShader shader;
    FX(ashfx_compile_shader(fx, &ASHFX(AshfxShaderDesc, .dialect = dialect, .vertex = vertex, .fragment = fragment), &shader));
    return shader;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file && !fseek(file, 0, SEEK_END), "cannot read %s", path);
    char *bytes = calloc((*size = (size_t)ftell(file)) + 1, 1);
    rewind(file);
    EXPECT(bytes && fread(bytes, 1, *size, file) == *size && !fclose(file));
    return bytes;
}

void begin(Rig rig) {
    FX(ashfx_begin_frame(rig.fx, rig.output));
    FX(ashfx_begin_canvas(rig.fx, ASHFX_CANVAS_PICTURE));
    FX(ashfx_clear(rig.fx, 0, 0, 0, 1));
}

AshfxStatus complete(AshfxRenderer *fx, VkCommandBuffer commands, AshfxRecording recording) {
    host_submit(&host, commands);
    const AshfxStatus drawn = ashfx_submitted(fx, recording);
    host_wait(&host, commands);
    FX(ashfx_finished(fx, recording));
    return drawn;
}

// The command buffer of a failed recording is submitted too, since it must still be valid.
static AshfxStatus run(AshfxRenderer *fx, VkCommandBuffer commands, AshfxStatus recorded, AshfxRecording recording) {
    if (recorded == ASHFX_STATUS_OK) return complete(fx, commands, recording);
    host_submit(&host, commands);
    host_wait(&host, commands);
    return recorded;
}

AshfxStatus flush(AshfxRenderer *fx) {
    AshfxRecording recording;
    VkCommandBuffer commands = host_begin(&host);
    const AshfxStatus status = ashfx_record(fx, commands, &recording);
    return run(fx, commands, status, recording);
}

AshfxStatus finish_frame(Rig rig) {
    AshfxRecording recording;
    VkCommandBuffer commands = host_begin(&host);
    const AshfxStatus status =
        ashfx_record_to(rig.fx, commands, rig.target.image, rig.target.view, SAMPLED, SAMPLED, &recording);
    return run(rig.fx, commands, status, recording);
}

void expect_row(Image image, const uint32_t colours[4], const char *file, int line) {
    uint8_t *pixels = host_read(&host, image, SAMPLED);
    for (uint32_t x = 0; x < image.width; x++) expect_pixel(image, pixels, x, 0, colours[x], file, line);
    free(pixels);
}

Image image_of(AshfxRenderer *fx, AshfxSurface surface) {
    AshfxSharedImage shared = ASHFX_INIT(AshfxSharedImage);
    FX(ashfx_get_shared_image(fx, surface, &shared));
    return (Image){shared.image, shared.view, VK_NULL_HANDLE, shared.format, shared.width, shared.height};
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2, "usage: tests SCENE.png | --bare");
    const VkDeviceCreateInfo device = host_start(&host, true);
    host_create_device(&host, &device);
    if (!strcmp(argv[1], "--bare")) {
        test_bare_library();
    } else {
        test_embedding();
        test_resources();
        test_misuse();
        test_faults();
        draw_scene(argv[1]);
    }
    // The layer reports any object that a renderer left behind.
    host_stop(&host);
    puts("The C interface passes its tests");
    return 0;
}
