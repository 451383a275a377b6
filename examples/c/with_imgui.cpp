// A host in C++ that has VMA, a classic render pass and Dear ImGui. In the subpass that ImGui draws in, ashfx first draws
// a GameMaker shader, for which ImGui shows sliders. scripts/check-c builds it.
#include <ashfx.h>
#include <imgui.h>
#include <imgui_impl_vulkan.h>
#include <vk_mem_alloc.h>

#include <memory>

#include "host.h"

#define FX(call) REQUIRE((call) == ASHFX_STATUS_OK, "%s", ashfx_last_error())

namespace {

constexpr uint32_t WIDTH = 640, HEIGHT = 360, OVERLAY_SUBPASS = 1;

const char RINGS[] = R"(
varying vec2 v_vTexcoord;
uniform vec3 u_inner;
uniform vec3 u_outer;
uniform float u_ripple;

void main() {
    float reach = length(v_vTexcoord * 2.0 - 1.0);
    float ring = u_ripple * step(0.2, reach) * (0.5 + 0.5 * sin(reach * 40.0 - ash_Time * 3.0));
    gl_FragColor = vec4(mix(u_inner, u_outer, ring), 1.0 - smoothstep(0.9, 1.0, reach));
})";

// These two are all that it takes for ashfx's memory to come from VMA.
VkResult allocate_memory(void *user, const AshfxMemoryRequest *request, AshfxMemory *memory) {
    const auto vma = static_cast<VmaAllocator>(user);
    VmaAllocationCreateInfo wanted{};
    wanted.requiredFlags = request->required_flags;
    wanted.preferredFlags = request->preferred_flags;
    if (request->required_flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) wanted.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;

    VmaAllocation allocation;
    VmaAllocationInfo info;
    VkResult result = request->image ? vmaAllocateMemoryForImage(vma, request->image, &wanted, &allocation, &info)
                                     : vmaAllocateMemoryForBuffer(vma, request->buffer, &wanted, &allocation, &info);
    if (result != VK_SUCCESS) return result;
    memory->handle = allocation;
    memory->mapped = info.pMappedData;
    vmaGetAllocationMemoryProperties(vma, allocation, &memory->property_flags);
    result = request->image ? vmaBindImageMemory(vma, allocation, request->image)
                            : vmaBindBufferMemory(vma, allocation, request->buffer);
    if (result != VK_SUCCESS) vmaFreeMemory(vma, allocation);
    return result;
}

void free_memory(void *user, void *handle) {
    vmaFreeMemory(static_cast<VmaAllocator>(user), static_cast<VmaAllocation>(handle));
}

uint32_t count_allocations(VmaAllocator vma) {
    VmaTotalStatistics statistics;
    vmaCalculateStatistics(vma, &statistics);
    return statistics.total.statistics.allocationCount;
}

// Creates the device, with what ashfx can use added to the engine's own features.
AshfxFeatures create_device(Host &host, VkDeviceCreateInfo info) {
    VkPhysicalDeviceFeatures2 own{};
    own.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    own.features.robustBufferAccess = VK_TRUE;
    info.pNext = &own;

    AshfxFeatures offered, enabled;
    AshfxFeatureStorage *storage;
    FX(ashfx_query_features(vkGetInstanceProcAddr, host.instance, host.physical, VK_API_VERSION_1_1, &offered));
    FX(ashfx_add_features(&info, VK_API_VERSION_1_1, offered, &storage));
    host_create_device(&host, &info);
    // An engine that adds nothing would make only this call.
    FX(ashfx_features_enabled_by(&info, VK_API_VERSION_1_1, &enabled));
    REQUIRE(enabled == offered, "%#x was added, but %#x is enabled", offered, enabled);
    ashfx_destroy_feature_storage(storage);
    return enabled;
}

// The engine's pass: one subpass for its scene, which here is only a clear, and one for what goes over that.
struct Pass {
    VkDevice device;
    VkRenderPass pass;
    VkFramebuffer framebuffer;

    Pass(const Host &host, const Image &screen) : device(host.device) {
        VkAttachmentDescription attachment{};
        attachment.format = screen.format;
        attachment.samples = VK_SAMPLE_COUNT_1_BIT;
        attachment.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
        attachment.finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
        const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
        VkSubpassDescription subpass{};
        subpass.colorAttachmentCount = 1;
        subpass.pColorAttachments = &colour;
        const VkSubpassDescription subpasses[] = {subpass, subpass};
        const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
        const VkAccessFlags write = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, read = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT;
        const VkSubpassDependency order[] = {{VK_SUBPASS_EXTERNAL, 0, stage, stage, write, read | write, 0},
                                             {0, OVERLAY_SUBPASS, stage, stage, write, read | write, 0}};
        const VkRenderPassCreateInfo info{
            VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 2, subpasses, 2, order};
        VK(vkCreateRenderPass(device, &info, nullptr, &pass));
        const VkFramebufferCreateInfo target{
            VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1, &screen.view, WIDTH, HEIGHT, 1};
        VK(vkCreateFramebuffer(device, &target, nullptr, &framebuffer));
    }

    ~Pass() {
        vkDestroyFramebuffer(device, framebuffer, nullptr);
        vkDestroyRenderPass(device, pass, nullptr);
    }

    void begin_overlay(VkCommandBuffer commands) const {
        const VkClearValue scene{{{0.0f, 0.2f, 0.4f, 1.0f}}};
        const VkRenderPassBeginInfo info{
            VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{0, 0}, {WIDTH, HEIGHT}}, 1, &scene};
        vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    }
};

// Dear ImGui with its own Vulkan back end, as in any engine.
struct Gui {
    VkDevice device;
    VkDescriptorPool pool;

    Gui(const Host &host, const Pass &pass) : device(host.device) {
        const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
        const VkDescriptorPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
        VK(vkCreateDescriptorPool(device, &pool_info, nullptr, &pool));
        ImGui::CreateContext();
        ImGui::GetIO().DisplaySize = ImVec2(WIDTH, HEIGHT);
        ImGui::GetIO().IniFilename = nullptr;
        ImGui::GetStyle().Colors[ImGuiCol_WindowBg] = ImVec4(0.2f, 0.2f, 0.2f, 1.0f);

        ImGui_ImplVulkan_InitInfo info{};
        info.Instance = host.instance;
        info.PhysicalDevice = host.physical;
        info.Device = device;
        info.QueueFamily = host.family;
        info.Queue = host.queue;
        info.DescriptorPool = pool;
        info.Subpass = OVERLAY_SUBPASS;
        info.MinImageCount = info.ImageCount = 2;
        ImGui_ImplVulkan_Init(&info, pass.pass);
        VkCommandBuffer commands = host_begin(&host);
        ImGui_ImplVulkan_CreateFontsTexture(commands);
        host_submit(&host, commands);
        host_wait(&host, commands);
    }

    ~Gui() {
        ImGui_ImplVulkan_Shutdown();
        ImGui::DestroyContext();
        vkDestroyDescriptorPool(device, pool, nullptr);
    }
};

// A slider for each of a shader's uniforms, whatever it declares.
void show_sliders(AshfxRenderer *fx, AshfxShader shader) {
    auto described = ASHFX_INIT(AshfxShaderInfo);
    FX(ashfx_get_shader_info(fx, shader, &described));
    ImGui::SetNextWindowPos(ImVec2(300, 100));
    ImGui::SetNextWindowSize(ImVec2(320, 160));
    ImGui::Begin(described.name);
    for (uint32_t index = 0; index < described.uniform_count; index++) {
        auto uniform = ASHFX_INIT(AshfxUniformInfo);
        FX(ashfx_get_uniform_info(fx, shader, index, &uniform));
        if (uniform.scalar != ASHFX_SCALAR_FLOAT || uniform.columns > 1) continue;
        double now[4] = {};
        FX(ashfx_get_uniform(fx, shader, uniform.name, now, uniform.rows));
        float value[] = {float(now[0]), float(now[1]), float(now[2]), float(now[3])};
        const float least = 0, most = 1;
        if (ImGui::SliderScalarN(uniform.name, ImGuiDataType_Float, value, int(uniform.rows), &least, &most)) {
            FX(ashfx_set_uniform_f(fx, AshfxUniform{shader, index}, value, uniform.rows));
        }
    }
    auto timing = ASHFX_INIT(AshfxTiming);
    if (ashfx_get_timing(fx, 0, &timing) == ASHFX_STATUS_OK) ImGui::Text("%.3f ms on the GPU", timing.milliseconds);
    ImGui::End();
}

void run(const Options &options, const Host &host, AshfxFeatures features, VmaAllocator vma, const Image &screen) {
    const Pass pass(host, screen);
    const Gui gui(host, pass);

    auto loan = ASHFX_INIT(AshfxRendererDesc);
    loan.get_instance_proc_addr = vkGetInstanceProcAddr;
    loan.instance = host.instance;
    loan.physical_device = host.physical;
    loan.device = host.device;
    loan.queue_family = host.family;
    loan.features = features;
    loan.debug_utils = options.validate;
    loan.allocate_memory = allocate_memory;
    loan.free_memory = free_memory;
    loan.allocator = vma;
    AshfxRenderer *fx;
    FX(ashfx_create_renderer(&loan, &fx));
    const std::unique_ptr<AshfxRenderer, decltype(&ashfx_destroy_renderer)> owner(fx, ashfx_destroy_renderer);

    auto subpass = ASHFX_INIT(AshfxHostPass);
    subpass.render_pass = pass.pass;
    subpass.subpass = OVERLAY_SUBPASS;
    auto target = ASHFX_INIT(AshfxOutputDesc);
    target.format = screen.format;
    target.width = WIDTH;
    target.height = HEIGHT;
    target.pass = &subpass;
    AshfxOutput output;
    FX(ashfx_add_output(fx, &target, &output));

    auto source = ASHFX_INIT(AshfxShaderDesc);
    source.name = "rings";
    source.fragment = RINGS;
    AshfxShader rings;
    FX(ashfx_compile_shader(fx, &source, &rings));
    const float inner[] = {1.0f, 0.6f, 0.2f}, outer[] = {0.6f, 0.0f, 0.4f}, ripple = 0.9f;
    FX(ashfx_set_uniform(fx, rings, "u_inner", inner, 3));
    FX(ashfx_set_uniform(fx, rings, "u_outer", outer, 3));
    FX(ashfx_set_uniform(fx, rings, "u_ripple", &ripple, 1));
    FX(ashfx_prepare_output(fx, output, rings, ASHFX_BLEND_NORMAL));

    for (int frame = 0; frame < options.frames; frame++) {
        ImGui_ImplVulkan_NewFrame();
        ImGui::NewFrame();
        show_sliders(fx, rings);
        ImGui::Render();

        FX(ashfx_begin_frame(fx, output));
        ashfx_begin_canvas(fx, ASHFX_CANVAS_GUI);
        ashfx_set_shader(fx, rings);
        ashfx_draw_rectangle(fx, AshfxRect{60, 30, 300, 300}, 0, 0, ASHFX_WHITE);
        ashfx_reset_shader(fx);
        ashfx_draw_text_ext(fx, "Hello from C++", 16, 12, 2, 2, 0, ASHFX_WHITE, nullptr);

        AshfxRecording recording;
        VkCommandBuffer commands = host_begin(&host);
        FX(ashfx_record_for_pass(fx, commands, &recording));
        pass.begin_overlay(commands);
        FX(ashfx_record_in_pass(fx, commands, recording));
        ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), commands);
        vkCmdEndRenderPass(commands);
        host_submit(&host, commands);
        FX(ashfx_submitted(fx, recording));
        host_wait(&host, commands);
        FX(ashfx_finished(fx, recording));
    }
    REQUIRE(count_allocations(vma) > 0, "ashfx did not use VMA");
}

} // namespace

int main(int argc, char **argv) {
    const Options options = read_options(argc, argv);
    Host host;
    const AshfxFeatures features = create_device(host, host_start(&host, options.validate));
    VmaAllocatorCreateInfo vma_info{};
    vma_info.instance = host.instance;
    vma_info.physicalDevice = host.physical;
    vma_info.device = host.device;
    vma_info.vulkanApiVersion = VK_API_VERSION_1_1;
    VmaAllocator vma;
    VK(vmaCreateAllocator(&vma_info, &vma));
    const Image screen = host_create_image(&host, VK_FORMAT_R8G8B8A8_UNORM, WIDTH, HEIGHT);

    run(options, host, features, vma, screen);
    REQUIRE(count_allocations(vma) == 0, "ashfx did not give all memory back");

    uint8_t *pixels = host_read(&host, screen, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    if (options.out) save_png(options.out, screen, pixels);
    EXPECT_PIXEL(screen, pixels, 62, 328, 0x003366);  // the engine's scene, where the shader is transparent
    EXPECT_PIXEL(screen, pixels, 210, 180, 0xff9933); // the middle of the rings
    EXPECT_PIXEL(screen, pixels, 16, 18, 0xffffff);   // the H
    EXPECT_PIXEL(screen, pixels, 312, 235, 0x333333); // ImGui's window, over the rings
    free(pixels);

    host_destroy_image(&host, screen);
    vmaDestroyAllocator(vma);
    host_stop(&host);
    puts("The C++ host's pixels are right");
}
