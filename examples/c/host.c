#include "host.h"

#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
// The validation layer leaks a little of its own.
const char *__lsan_default_suppressions(void) { return "leak:libVkLayer_khronos_validation"; }
#endif

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

Options read_options(int argc, char **argv) {
    Options options = {.frames = 3};
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--frames") && i + 1 < argc) options.frames = atoi(argv[++i]);
        else if (!strcmp(argv[i], "--out") && i + 1 < argc) options.out = argv[++i];
        else if (!strcmp(argv[i], "--validate")) options.validate = true;
        else options.frames = 0;
        REQUIRE(options.frames > 0, "usage: %s [--frames N] [--out FILE.png] [--validate]", argv[0]);
    }
    return options;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)type, (void)user;
    REQUIRE(false, "%s", data->pMessage);
    return VK_FALSE;
}

static void pick_device(Host *host) {
    VkPhysicalDevice all[16];
    uint32_t count = COUNT(all);
    REQUIRE(vkEnumeratePhysicalDevices(host->instance, &count, all) >= 0 && count > 0, "there is no Vulkan device");
    VkPhysicalDeviceProperties properties;
    for (uint32_t i = 0; i < count; i++) {
        vkGetPhysicalDeviceProperties(host->physical = all[i], &properties);
        if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) break;
    }
    printf("On %s\n", properties.deviceName);

    VkQueueFamilyProperties families[16];
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(host->physical, &count, families);
    while (host->family < count && (families[host->family].queueFlags & wanted) != wanted) host->family++;
    REQUIRE(host->family < count, "no queue does graphics and compute");
}

VkDeviceCreateInfo host_start(Host *host, bool validate) {
    *host = (Host){0};
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    VkValidationFeatureEnableEXT synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = &synchronisation};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pNext = validate ? &checks : NULL,
                                     .pApplicationInfo = &application,
                                     .enabledLayerCount = validate,
                                     .ppEnabledLayerNames = &layer,
                                     .enabledExtensionCount = validate ? COUNT(extensions) : 0,
                                     .ppEnabledExtensionNames = extensions};
    VK(vkCreateInstance(&instance, NULL, &host->instance));
    if (validate) {
        VkDebugUtilsMessengerCreateInfoEXT messenger = {
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity =
                VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            .pfnUserCallback = on_message};
        PFN_vkVoidFunction create = vkGetInstanceProcAddr(host->instance, "vkCreateDebugUtilsMessengerEXT");
        VK(((PFN_vkCreateDebugUtilsMessengerEXT)create)(host->instance, &messenger, NULL, &host->messenger));
    }
    pick_device(host);

    static const float priority = 1;
    host->queue_info = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                 .queueFamilyIndex = host->family,
                                                 .queueCount = 1,
                                                 .pQueuePriorities = &priority};
    return (VkDeviceCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &host->queue_info};
}

void host_create_device(Host *host, const VkDeviceCreateInfo *info) {
    VK(vkCreateDevice(host->physical, info, NULL, &host->device));
    vkGetDeviceQueue(host->device, host->family, 0, &host->queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = host->family};
    VK(vkCreateCommandPool(host->device, &pool, NULL, &host->pool));
}

void host_stop(Host *host) {
    vkDestroyCommandPool(host->device, host->pool, NULL);
    vkDestroyDevice(host->device, NULL);
#ifdef __SANITIZE_ADDRESS__
    // Now rather than at the exit, since all that a driver keeps looks like a leak once it has been unloaded.
    __lsan_do_leak_check();
#endif
    if (host->messenger) {
        PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(host->instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(host->instance, host->messenger, NULL);
    }
    vkDestroyInstance(host->instance, NULL);
}

uint32_t host_memory_type(const Host *host, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(host->physical, &memory);
    for (uint32_t type = 0;; type++) {
        REQUIRE(type < memory.memoryTypeCount, "there is no such memory");
        if ((allowed >> type & 1) && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
}

static VkDeviceMemory allocate(const Host *host, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size,
                                 .memoryTypeIndex = host_memory_type(host, needs.memoryTypeBits, wanted)};
    VkDeviceMemory memory;
    VK(vkAllocateMemory(host->device, &info, NULL, &memory));
    return memory;
}

static const VkImageSubresourceRange WHOLE = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

Image host_create_image(const Host *host, VkFormat format, uint32_t width, uint32_t height) {
    Image image = {.format = format, .width = width, .height = height};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {width, height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VK(vkCreateImage(host->device, &info, NULL, &image.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(host->device, image.image, &needs);
    image.memory = allocate(host, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VK(vkBindImageMemory(host->device, image.image, image.memory, 0));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format,
                                  .subresourceRange = WHOLE};
    VK(vkCreateImageView(host->device, &view, NULL, &image.view));
    return image;
}

void host_destroy_image(const Host *host, Image image) {
    vkDestroyImageView(host->device, image.view, NULL);
    vkDestroyImage(host->device, image.image, NULL);
    vkFreeMemory(host->device, image.memory, NULL);
}

Buffer host_create_buffer(const Host *host, VkDeviceSize size, VkBufferUsageFlags usage) {
    Buffer buffer;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VK(vkCreateBuffer(host->device, &info, NULL, &buffer.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(host->device, buffer.buffer, &needs);
    buffer.memory = allocate(host, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VK(vkBindBufferMemory(host->device, buffer.buffer, buffer.memory, 0));
    VK(vkMapMemory(host->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    return buffer;
}

void host_destroy_buffer(const Host *host, Buffer buffer) {
    vkDestroyBuffer(host->device, buffer.buffer, NULL);
    vkFreeMemory(host->device, buffer.memory, NULL);
}

VkCommandBuffer host_begin(const Host *host) {
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = host->pool, .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(host->device, &info, &commands));
    VK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void host_submit(const Host *host, VkCommandBuffer commands) {
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    VK(vkEndCommandBuffer(commands));
    VK(vkQueueSubmit(host->queue, 1, &info, VK_NULL_HANDLE));
}

void host_wait(const Host *host, VkCommandBuffer commands) {
    VK(vkQueueWaitIdle(host->queue));
    vkFreeCommandBuffers(host->device, host->pool, 1, &commands);
}

// Waits for everything, which is slow and simple.
static void barrier(VkCommandBuffer commands, Image image, VkImageLayout from, VkImageLayout to) {
    VkMemoryBarrier for_cpu = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    VkImageMemoryBarrier change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                   .oldLayout = from,
                                   .newLayout = to,
                                   .image = image.image,
                                   .subresourceRange = WHOLE};
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &for_cpu, 0, NULL, 1, &change);
}

// Copies `written` to the image, or else the image to `read`.
static void copy(const Host *host, Image image, VkImageLayout layout, const void *written, void *read) {
    const size_t size = (size_t)image.width * image.height * 4;
    const VkImageLayout during = written ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    Buffer staging = host_create_buffer(host, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {image.width, image.height, 1}};
    VkCommandBuffer commands = host_begin(host);
    barrier(commands, image, layout, during);
    if (written) {
        memcpy(staging.mapped, written, size);
        vkCmdCopyBufferToImage(commands, staging.buffer, image.image, during, 1, &region);
    } else {
        vkCmdCopyImageToBuffer(commands, image.image, during, staging.buffer, 1, &region);
    }
    barrier(commands, image, during, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    host_submit(host, commands);
    host_wait(host, commands);
    if (read) memcpy(read, staging.mapped, size);
    host_destroy_buffer(host, staging);
}

void host_write(const Host *host, Image image, const void *pixels) {
    copy(host, image, VK_IMAGE_LAYOUT_UNDEFINED, pixels, NULL);
}

uint8_t *host_read(const Host *host, Image image, VkImageLayout layout) {
    uint8_t *pixels = malloc((size_t)image.width * image.height * 4);
    REQUIRE(pixels, "out of memory");
    copy(host, image, layout, NULL, pixels);
    return pixels;
}

void save_png(const char *path, Image image, const uint8_t *pixels) {
    REQUIRE(stbi_write_png(path, (int)image.width, (int)image.height, 4, pixels, 0), "cannot write %s", path);
}

void expect_pixel(Image image, const uint8_t *pixels, uint32_t x, uint32_t y, uint32_t rgb, const char *file, int line) {
    const uint8_t *pixel = pixels + (y * image.width + x) * 4;
    for (int channel = 0; channel < 3; channel++) {
        REQUIRE(abs(pixel[channel] - (int)(rgb >> (16 - 8 * channel) & 255)) <= 2,
                "%s:%d: (%u, %u) is %02x%02x%02x, not %06x", file, line, x, y, pixel[0], pixel[1], pixel[2], rgb);
    }
}
