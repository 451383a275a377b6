// Vulkan's calls and the host's allocator fail in turn. Each failure must end in its status, and then in a recovery.
#include "rig.h"

#define CREATES(X, name, Info, Made)                                                                                   \
    X(name, (VkDevice d, const Info *i, const VkAllocationCallbacks *a, Made *m), (d, i, a, m))
#define COMPILES(X, name, Info)                                                                                        \
    X(name, (VkDevice d, VkPipelineCache c, uint32_t n, const Info *i, const VkAllocationCallbacks *a, VkPipeline *m), \
      (d, c, n, i, a, m))
#define FALLIBLE(X)                                                                                                    \
    CREATES(X, vkAllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory)                                                 \
    CREATES(X, vkCreateBuffer, VkBufferCreateInfo, VkBuffer)                                                           \
    CREATES(X, vkCreateDescriptorPool, VkDescriptorPoolCreateInfo, VkDescriptorPool)                                   \
    CREATES(X, vkCreateDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout)                    \
    CREATES(X, vkCreateFramebuffer, VkFramebufferCreateInfo, VkFramebuffer)                                            \
    CREATES(X, vkCreateImage, VkImageCreateInfo, VkImage)                                                              \
    CREATES(X, vkCreateImageView, VkImageViewCreateInfo, VkImageView)                                                  \
    CREATES(X, vkCreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout)                                   \
    CREATES(X, vkCreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool)                                                  \
    CREATES(X, vkCreateRenderPass, VkRenderPassCreateInfo, VkRenderPass)                                               \
    CREATES(X, vkCreateSampler, VkSamplerCreateInfo, VkSampler)                                                        \
    CREATES(X, vkCreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule)                                         \
    COMPILES(X, vkCreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)                                               \
    X(vkAllocateDescriptorSets, (VkDevice d, const VkDescriptorSetAllocateInfo *i, VkDescriptorSet *m), (d, i, m))     \
    X(vkBindBufferMemory, (VkDevice d, VkBuffer b, VkDeviceMemory m, VkDeviceSize o), (d, b, m, o))                    \
    X(vkBindImageMemory, (VkDevice d, VkImage i, VkDeviceMemory m, VkDeviceSize o), (d, i, m, o))                      \
    X(vkMapMemory, (VkDevice d, VkDeviceMemory m, VkDeviceSize o, VkDeviceSize s, VkMemoryMapFlags f, void **p),       \
      (d, m, o, s, f, p))

// One call of this name fails, after `skip` others.
static struct {
    const char *name;
    int skip;
    VkResult result;
} fault;

// A function that the device lacks.
static const char *hidden = "";

static bool strikes(const char *name) {
    return !strcmp(name, fault.name) && fault.skip-- == 0;
}

#define DEFINE(name, parameters, arguments)                                                                            \
    static VKAPI_ATTR VkResult VKAPI_CALL faulty_##name parameters {                                                   \
        return strikes(#name) ? fault.result : name arguments;                                                         \
    }
FALLIBLE(DEFINE)

static VKAPI_ATTR void VKAPI_CALL forbidden(void) {
    REQUIRE(false, "a guest must not submit, wait, or destroy the device");
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice device, const char *name) {
#define OFFER(own, parameters, arguments)                                                                              \
    if (!strcmp(name, #own)) return (PFN_vkVoidFunction)faulty_##own;
    FALLIBLE(OFFER)
    if (!strcmp(name, hidden)) return NULL;
    const bool is_hosts = !strncmp(name, "vkQueue", 7) || strstr(name, "WaitIdle") || !strcmp(name, "vkWaitForFences") ||
                          !strcmp(name, "vkDestroyDevice");
    return is_hosts ? forbidden : vkGetDeviceProcAddr(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance instance, const char *name) {
    if (!strcmp(name, "vkGetDeviceProcAddr")) return (PFN_vkVoidFunction)get_device_function;
    return vkGetInstanceProcAddr(instance, name);
}

// An allocator that gives everything memory of its own.
typedef struct {
    int live;
    bool forgets_to_map;
} Allocator;

static VkResult allocate_memory(void *user, const AshfxMemoryRequest *request, AshfxMemory *memory) {
    Allocator *allocator = user;
    if (strikes("allocate_memory")) return fault.result;
    EXPECT(request->name[0] && !request->image != !request->buffer);
    VkMemoryDedicatedAllocateInfo dedicated = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, NULL, request->image,
                                               request->buffer};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &dedicated, request->requirements.size,
                                 host_memory_type(&host, request->requirements.memoryTypeBits, request->required_flags)};
    VkDeviceMemory *block = memory->handle = malloc(sizeof *block);
    VK(vkAllocateMemory(host.device, &info, NULL, block));
    VK(request->image ? vkBindImageMemory(host.device, request->image, *block, 0)
                      : vkBindBufferMemory(host.device, request->buffer, *block, 0));
    if ((request->required_flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) && !allocator->forgets_to_map) {
        VK(vkMapMemory(host.device, *block, 0, VK_WHOLE_SIZE, 0, &memory->mapped));
    }
    memory->property_flags = request->required_flags;
    allocator->live++;
    return VK_SUCCESS;
}

static void free_memory(void *user, void *handle) {
    vkFreeMemory(host.device, *(VkDeviceMemory *)handle, NULL);
    free(handle);
    ((Allocator *)user)->live--;
}

static AshfxRendererDesc faulty_loan(Allocator *allocator) {
    AshfxRendererDesc desc = loan();
    desc.get_instance_proc_addr = get_instance_function;
    desc.allocator = allocator;
    if (allocator) desc.allocate_memory = allocate_memory, desc.free_memory = free_memory;
    return desc;
}

static AshfxStatus draw_frame(Rig rig, AshfxSprite sprite, AshfxSurface surface, AshfxMesh mesh) {
    const AshfxStatus begun = ashfx_begin_frame(rig.fx, rig.output);
    if (begun != ASHFX_STATUS_OK) return begun;
    ashfx_begin_canvas_on(rig.fx, surface);
    ashfx_clear(rig.fx, 0, 1, 0, 1);
    ashfx_begin_canvas(rig.fx, ASHFX_CANVAS_PICTURE);
    ashfx_draw_mesh(rig.fx, mesh, NULL);
    ashfx_draw_sprite(rig.fx, sprite, 0, 0);
    ashfx_draw_sprite(rig.fx, surface, 1, 0);
    return finish_frame(rig);
}

// Takes a step, and once more if it fails, as it then must not. A lost device ends the scenario.
#define STEP(call)                                                                                                     \
    do {                                                                                                               \
        const AshfxStatus status = (call);                                                                             \
        const bool is_lost = fault.result == VK_ERROR_DEVICE_LOST;                                                     \
        if (status == ASHFX_STATUS_OK) break;                                                                          \
        REQUIRE(status == (is_lost ? ASHFX_STATUS_DEVICE_LOST : ASHFX_STATUS_OUT_OF_MEMORY),                           \
                "a fault in %s gave %d: %s", fault.name, status, ashfx_last_error());                                  \
        if (is_lost) goto end;                                                                                         \
        FX(call);                                                                                                      \
    } while (0)

// Says whether the fault came.
static bool run_scenario(const char *name, int skip, VkResult result, Allocator *allocator) {
    const AshfxRendererDesc desc = faulty_loan(allocator);
    const AshfxColour red = colour_of(RED), blue = colour_of(BLUE);
    const AshfxVertex corners[] = {{0, 0, 0, blue, 0, 0}, {99, 0, 0, blue, 0, 0}, {0, 99, 0, blue, 0, 0}};
    const AshfxVertices vertices =
        ASHFX(AshfxVertices, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .vertices = corners, .vertex_count = 3);
    Rig rig = {.target = host_create_image(&host, UNORM, 4, 1)};
    AshfxSprite sprite, surface;
    AshfxMesh mesh;
    AshfxReadback readback;
    AshfxPixels *pixels;
    host_write(&host, rig.target, (AshfxColour[4]){{0}});

    fault.name = name, fault.skip = skip, fault.result = result;
    STEP(ashfx_create_renderer(&desc, &rig.fx));
    STEP(ashfx_add_output(rig.fx, &ASHFX(AshfxOutputDesc, .format = UNORM, .width = 4, .height = 1), &rig.output));
    STEP(ashfx_create_sprite(rig.fx, 1, 1, &red, 4, NULL, &sprite));
    STEP(ashfx_create_surface(rig.fx, &ASHFX(AshfxSurfaceDesc, .width = 1, .height = 1), &surface));
    STEP(ashfx_create_mesh(rig.fx, &vertices, &mesh));
    STEP(ashfx_begin_readback(rig.fx, sprite, NULL, &readback));
    STEP(draw_frame(rig, sprite, surface, mesh));
    EXPECT_ROW(rig.target, RED, GREEN, BLUE, BLUE);
    FX(ashfx_take_readback(rig.fx, readback, &pixels));
    EXPECT(pixels && !memcmp(pixels->bytes, &red, 4));
    ashfx_destroy_pixels(pixels);
end:
    close_rig(rig);
    EXPECT(!allocator || allocator->live == 0);
    return fault.skip < 0;
}

static void memory_that_is_not_mapped_is_refused(void) {
    Allocator allocator = {.forgets_to_map = true};
    const AshfxRendererDesc desc = faulty_loan(&allocator);
    AshfxRenderer *fx;
    fault.name = "";
    FX(ashfx_create_renderer(&desc, &fx));
    FAILS(flush(fx), INVALID, "did not map");
    ashfx_destroy_renderer(fx);
    EXPECT(allocator.live == 0);
}

static void a_function_that_is_missing_is_never_called(void) {
    const AshfxRendererDesc desc = faulty_loan(NULL);
    AshfxRenderer *fx;
    hidden = "vkGetImageMemoryRequirements2";
    FAILS(ashfx_create_renderer(&desc, &fx), UNSUPPORTED, "apiVersion");
    hidden = "vkSetDebugUtilsObjectNameEXT";
    FAILS(ashfx_create_renderer(&desc, &fx), INVALID, "VK_EXT_debug_utils");
    hidden = "";
}

void test_faults(void) {
#define NAME(name, parameters, arguments) #name,
    const char *const names[] = {FALLIBLE(NAME)};
    for (size_t i = 0; i < COUNT(names); i++) {
        REQUIRE(run_scenario(names[i], 0, VK_ERROR_OUT_OF_DEVICE_MEMORY, NULL), "%s was never called", names[i]);
    }
    EXPECT(run_scenario("vkCreateBuffer", 2, VK_ERROR_OUT_OF_HOST_MEMORY, NULL));
    EXPECT(run_scenario("vkCreateGraphicsPipelines", 1, VK_ERROR_OUT_OF_HOST_MEMORY, NULL));
    EXPECT(run_scenario("vkAllocateMemory", 0, VK_ERROR_DEVICE_LOST, NULL));
    EXPECT(run_scenario("vkCreateGraphicsPipelines", 0, VK_ERROR_DEVICE_LOST, NULL));

    Allocator allocator = {0};
    int requests = 0;
    while (run_scenario("allocate_memory", requests, VK_ERROR_OUT_OF_DEVICE_MEMORY, &allocator)) requests++;
    EXPECT(requests > 6);
    EXPECT(run_scenario("allocate_memory", requests - 1, VK_ERROR_DEVICE_LOST, &allocator));
    // With the host's allocator, ashfx allocates nothing itself.
    EXPECT(!run_scenario("vkAllocateMemory", 0, VK_ERROR_OUT_OF_DEVICE_MEMORY, &allocator));
    memory_that_is_not_mapped_is_refused();
    a_function_that_is_missing_is_never_called();
}
