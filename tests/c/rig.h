// What every test of the C interface starts from: a Vulkan 1.1 device with nothing enabled, under validation.
#ifndef RIG_H
#define RIG_H

#include <ashfx.h>
#include <string.h>

#include "host.h"

#define FX(call) REQUIRE((call) == ASHFX_STATUS_OK, "%s: %s", #call, ashfx_last_error())
// The call gives this status, and a message that has these words.
#define FAILS(call, status, words)                                                                                     \
    do {                                                                                                               \
        const AshfxStatus given = (call);                                                                              \
        REQUIRE(given == ASHFX_STATUS_##status && strstr(ashfx_last_error(), words), "%s gave %d: %s", #call, given,   \
                ashfx_last_error());                                                                                   \
    } while (0)
#define EXPECT(condition) REQUIRE(condition, "not so: %s", #condition)

#define SAMPLED VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define UNORM VK_FORMAT_R8G8B8A8_UNORM
#define FIXTURES "tests/fixtures/"

enum { BLACK = 0, RED = 0xff0000, GREEN = 0x00ff00, BLUE = 0x0000ff, WHITE = 0xffffff };

extern Host host;

// A renderer whose output is four pixels in a row.
typedef struct {
    AshfxRenderer *fx;
    AshfxOutput output;
    Image target;
} Rig;

AshfxRendererDesc loan(void);
Rig open_rig(void);
void close_rig(Rig rig);
// Gives each test a rig of its own.
void run_each(void (*const tests[])(Rig), size_t count);

AshfxColour colour_of(uint32_t rgb);
AshfxSprite solid(AshfxRenderer *fx, uint32_t rgb);
AshfxSurface surface_of(AshfxRenderer *fx, uint32_t width, uint32_t height);
AshfxShader compile(AshfxRenderer *fx, AshfxDialect dialect, const char *vertex, const char *fragment);
// The caller frees it. A NUL follows its bytes.
char *read_file(const char *path, size_t *size);

// Begins a frame, and a canvas on its cleared picture.
void begin(Rig rig);
// Each of these submits, waits and reports, and returns what the first call to fail does.
AshfxStatus complete(AshfxRenderer *fx, VkCommandBuffer commands, AshfxRecording recording);
AshfxStatus flush(AshfxRenderer *fx);
AshfxStatus finish_frame(Rig rig);

#define EXPECT_ROW(image, ...) expect_row(image, (const uint32_t[4]){__VA_ARGS__}, __FILE__, __LINE__)
void expect_row(Image image, const uint32_t colours[4], const char *file, int line);
Image image_of(AshfxRenderer *fx, AshfxSurface surface);

void test_embedding(void);
void test_faults(void);
void test_misuse(void);
void test_resources(void);
void test_bare_library(void);
void draw_scene(const char *path);

#endif
