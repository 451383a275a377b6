// The contract between a host and its guest.
#include "rig.h"

static AshfxMemoryReport memory_of(AshfxRenderer *fx) {
    AshfxMemoryReport report = ASHFX_INIT(AshfxMemoryReport);
    FX(ashfx_get_memory_report(fx, &report));
    return report;
}

static void an_overlay_keeps_the_hosts_pixels(Rig rig) {
    const AshfxColour blue = colour_of(BLUE);
    host_write(&host, rig.target, (AshfxColour[]){blue, blue, blue, blue});
    FX(ashfx_begin_frame(rig.fx, rig.output));
    FX(ashfx_begin_canvas(rig.fx, ASHFX_CANVAS_GUI));
    FX(ashfx_draw_sprite(rig.fx, solid(rig.fx, RED), 1, 0));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, BLUE, RED, BLUE, BLUE);
}

static void an_output_follows_a_resize_in_any_format(Rig rig) {
    Rig other = {rig.fx, {0}, host_create_image(&host, VK_FORMAT_R8G8B8A8_SRGB, 2, 1)};
    host_write(&host, other.target, (AshfxColour[2]){{0}});
    FX(ashfx_add_output(rig.fx, &ASHFX(AshfxOutputDesc, .format = other.target.format, .width = 9, .height = 9), &other.output));
    FX(ashfx_resize_output(rig.fx, other.output, 2, 1));
    begin(other);
    FX(ashfx_draw_sprite(rig.fx, solid(rig.fx, 0x808080), 1, 0));
    FX(finish_frame(other));
    EXPECT_ROW(other.target, BLACK, 0x808080);
    FX(ashfx_remove_output(rig.fx, other.output));
    FAILS(ashfx_begin_frame(rig.fx, other.output), STALE_HANDLE, "output");
    host_destroy_image(&host, other.target);
}

static void a_canvas_goes_on_after_a_recording_in_mid_frame(Rig rig) {
    const AshfxSprite white = solid(rig.fx, WHITE);
    begin(rig);
    FX(ashfx_set_tint(rig.fx, colour_of(GREEN)));
    FX(ashfx_draw_sprite(rig.fx, white, 0, 0));
    FX(flush(rig.fx));
    AshfxSurface picture;
    FX(ashfx_get_application_surface(rig.fx, rig.output, &picture));
    EXPECT_ROW(image_of(rig.fx, picture), GREEN, BLACK, BLACK, BLACK);
    FX(ashfx_draw_sprite(rig.fx, white, 2, 0));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, GREEN, BLACK, GREEN, BLACK);
}

static void a_discarded_recording_loses_only_its_draws(Rig rig) {
    const AshfxSprite red = solid(rig.fx, RED);
    const AshfxSurface surface = surface_of(rig.fx, 4, 1);
    AshfxReadback readback;
    FX(ashfx_begin_readback(rig.fx, red, NULL, &readback));
    FX(ashfx_begin_canvas_on(rig.fx, surface));
    FX(ashfx_draw_sprite(rig.fx, red, 0, 0));
    AshfxRecording lost, later;
    VkCommandBuffer commands = host_begin(&host);
    FX(ashfx_record(rig.fx, commands, &lost));
    FX(ashfx_record(rig.fx, commands, &later));
    host_wait(&host, commands);
    FX(ashfx_discarded(rig.fx, lost));

    AshfxPixels *pixels;
    FX(ashfx_take_readback(rig.fx, readback, &pixels));
    EXPECT(!pixels);
    FX(ashfx_draw_sprite(rig.fx, red, 3, 0));
    FX(flush(rig.fx));
    EXPECT_ROW(image_of(rig.fx, surface), BLACK, BLACK, BLACK, RED);
    FX(ashfx_take_readback(rig.fx, readback, &pixels));
    EXPECT(pixels && pixels->width == 1 && pixels->format == UNORM && pixels->size == 4 && pixels->bytes[0] == 255);
    FX(ashfx_destroy_pixels(pixels));
    FAILS(ashfx_take_readback(rig.fx, readback, &pixels), STALE_HANDLE, "readback");
}

static void what_is_freed_goes_when_its_recording_has_finished(Rig rig) {
    const uint32_t level = memory_of(rig.fx).textures;
    FX(ashfx_free_sprite(rig.fx, surface_of(rig.fx, 4, 4)));
    AshfxRecording recording;
    VkCommandBuffer commands = host_begin(&host);
    FX(ashfx_record(rig.fx, commands, &recording));
    EXPECT(memory_of(rig.fx).textures == level + 1);
    FX(complete(rig.fx, commands, recording));
    EXPECT(memory_of(rig.fx).textures == level);
}

static void a_host_that_forgets_its_reports_is_told(Rig rig) {
    AshfxRecording recording, refused;
    VkCommandBuffer commands = host_begin(&host);
    for (int i = 0; i < 64; i++) FX(ashfx_record(rig.fx, commands, &recording));
    FAILS(ashfx_record(rig.fx, commands, &refused), INVALID, "64 recordings are unfinished");
    FAILS(ashfx_discarded(rig.fx, refused), INVALID, "zero");
    FX(complete(rig.fx, commands, recording));
    FX(flush(rig.fx));
}

static void a_bad_draw_is_reported_at_once_and_on_submission(Rig rig) {
    const AshfxSprite red = solid(rig.fx, RED), freed = solid(rig.fx, BLUE);
    const AshfxSpriteDraw draws[] = {{freed, 1, 0, 1, 1, 0, ASHFX_WHITE}, {red, 2, 0, 1, 1, 0, ASHFX_WHITE}};
    begin(rig);
    FX(ashfx_draw_sprite(rig.fx, freed, 0, 0));
    FX(ashfx_free_sprite(rig.fx, freed));
    FAILS(ashfx_draw_sprites(rig.fx, draws, 2, 0), STALE_HANDLE, "sprite");
    FX(ashfx_draw_sprite(rig.fx, red, 3, 0));
    FAILS(finish_frame(rig), STALE_HANDLE, "sprite");
    EXPECT_ROW(rig.target, BLUE, BLACK, RED, RED);
    FX(flush(rig.fx));
}

static void an_abandoned_frame_keeps_its_surfaces_and_loses_its_output(Rig rig) {
    const AshfxSurface surface = surface_of(rig.fx, 1, 1);
    FX(ashfx_begin_frame(rig.fx, rig.output));
    FX(ashfx_begin_canvas_on(rig.fx, surface));
    FX(ashfx_clear(rig.fx, 0, 1, 0, 1));
    FX(ashfx_begin_canvas(rig.fx, ASHFX_CANVAS_GUI));
    FX(ashfx_clear(rig.fx, 1, 0, 0, 1));
    FX(ashfx_abandon_frame(rig.fx));
    FX(ashfx_begin_frame(rig.fx, rig.output));
    FX(ashfx_begin_canvas(rig.fx, ASHFX_CANVAS_GUI));
    FX(ashfx_draw_sprite(rig.fx, surface, 0, 0));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, GREEN, BLACK, BLACK, BLACK);
}

static void the_hosts_images_are_textures_and_targets(Rig rig) {
    const Image read = host_create_image(&host, UNORM, 1, 1), drawn = host_create_image(&host, UNORM, 2, 1);
    host_write(&host, read, (AshfxColour[]){colour_of(GREEN)});
    host_write(&host, drawn, (AshfxColour[]){colour_of(RED), colour_of(RED)});
    AshfxSprite texture;
    AshfxSurface surface;
    AshfxSharedImage shared =
        ASHFX(AshfxSharedImage, .image = read.image, .view = read.view, .format = UNORM, .width = 1, .height = 1);
    FX(ashfx_import_texture(rig.fx, &shared, &texture));
    shared.image = drawn.image, shared.view = drawn.view, shared.width = 2;
    FX(ashfx_import_surface(rig.fx, &shared, &surface));
    FX(flush(rig.fx));
    FX(ashfx_begin_canvas_on(rig.fx, surface));
    FX(ashfx_draw_sprite(rig.fx, texture, 1, 0));

    size_t count;
    AshfxImageAccess accesses[2];
    FX(ashfx_get_accesses(rig.fx, NULL, 0, &count));
    EXPECT(count == 2);
    FX(ashfx_get_accesses(rig.fx, accesses, 2, &count));
    for (int i = 0; i < 2; i++) EXPECT(accesses[i].image == (accesses[i].written ? drawn.image : read.image));
    FX(ashfx_free_sprite(rig.fx, texture));
    FX(ashfx_free_sprite(rig.fx, surface));
    FX(flush(rig.fx));
    EXPECT_ROW(drawn, RED, GREEN);
    host_destroy_image(&host, read);
    host_destroy_image(&host, drawn);
}

static void the_hosts_buffer_holds_sprites_indices_and_counts(Rig rig) {
    typedef struct {
        AshfxSpriteInstance sprites[3];
        AshfxVertex corners[3];
        uint16_t indices[4];
        VkDrawIndirectCommand command;
    } Data;
    const AshfxColour white = ASHFX_WHITE, blue = colour_of(BLUE);
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    const Buffer lent = host_create_buffer(&host, sizeof(Data), usage);
    *(Data *)lent.mapped = (Data){{{0, 0, 1, 1, 0, white, 1, 0}, {1, 0, 1, 1, 0, white, 0, 0}, {2, 0, 1, 1, 0, white, 0, 0}},
                                  {{3, 0, 0, blue, 0, 0}, {9, 0, 0, blue, 0, 0}, {3, 9, 0, blue, 0, 0}},
                                  {2, 0, 1, 0},
                                  {4, 2, 0, 0}};
    AshfxBuffer buffer;
    FX(ashfx_import_buffer(rig.fx, NULL, lent.buffer, sizeof(Data), usage, &buffer));
    const AshfxSprite sprites[] = {solid(rig.fx, RED), solid(rig.fx, GREEN)};
    const AshfxBufferRange instances = {buffer, 0, offsetof(Data, corners)}, command = {buffer, offsetof(Data, command), 0};
    begin(rig);
    FX(ashfx_draw_buffer_sprites(rig.fx, instances, sprites, 2, &command));
    FX(ashfx_draw_vertices(rig.fx,
                           &ASHFX(AshfxVertices, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                  .vertex_buffer = {buffer, offsetof(Data, corners), 3 * sizeof(AshfxVertex)},
                                  .index_buffer = {buffer, offsetof(Data, indices), 6}, .index_type = VK_INDEX_TYPE_UINT16),
                           NULL));
    size_t count;
    AshfxBufferAccess access;
    FX(ashfx_get_buffer_accesses(rig.fx, &access, 1, &count));
    EXPECT(count == 1 && access.buffer == lent.buffer && (access.access & VK_ACCESS_INDIRECT_COMMAND_READ_BIT));
    FX(ashfx_free_buffer(rig.fx, buffer));
    FX(finish_frame(rig));
    EXPECT_ROW(rig.target, GREEN, RED, BLACK, BLUE);
    host_destroy_buffer(&host, lent);
}

// From the second frame on they go straight to mapped memory, which the third overfills.
static void long_batches_keep_their_order(Rig rig) {
    const AshfxSprite white = solid(rig.fx, WHITE);
    const uint32_t counts[] = {600, 600, 12000}, colours[] = {RED, GREEN, BLUE};
    for (int frame = 0; frame < 3; frame++) {
        begin(rig);
        FX(ashfx_begin_timed(rig.fx, "many"));
        for (uint32_t left = counts[frame]; left-- > 0;) {
            FX(ashfx_draw_sprite_ext(rig.fx, white, (float)(left % 4), 0, 1, 1, 0, colour_of(left < 3 ? colours[left] : WHITE)));
        }
        FX(ashfx_end_timed(rig.fx));
        FX(finish_frame(rig));
        EXPECT_ROW(rig.target, RED, GREEN, BLUE, WHITE);
        AshfxStats stats = ASHFX_INIT(AshfxStats);
        FX(ashfx_get_stats(rig.fx, &stats));
        EXPECT(stats.sprites >= counts[frame] && stats.draws <= 3);
    }
    uint32_t count;
    AshfxTiming timing = ASHFX_INIT(AshfxTiming);
    FX(ashfx_count_timings(rig.fx, &count));
    FX(ashfx_get_timing(rig.fx, 1, &timing));
    EXPECT(count == 2 && !strcmp(timing.name, "many") && timing.depth == 1);
    FAILS(ashfx_get_timing(rig.fx, 2, &timing), INVALID, "no timing 2");
}

void test_embedding(void) {
    void (*const tests[])(Rig) = {
        an_overlay_keeps_the_hosts_pixels,
        an_output_follows_a_resize_in_any_format,
        a_canvas_goes_on_after_a_recording_in_mid_frame,
        a_discarded_recording_loses_only_its_draws,
        what_is_freed_goes_when_its_recording_has_finished,
        a_host_that_forgets_its_reports_is_told,
        a_bad_draw_is_reported_at_once_and_on_submission,
        an_abandoned_frame_keeps_its_surfaces_and_loses_its_output,
        the_hosts_images_are_textures_and_targets,
        the_hosts_buffer_holds_sprites_indices_and_counts,
        long_batches_keep_their_order,
    };
    run_each(tests, COUNT(tests));
}
