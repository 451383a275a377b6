// The least of a Vulkan engine, which draws offscreen. It stands for yours, and knows nothing of ashfx.
#ifndef HOST_H
#define HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

// Ends the program unless the condition holds. What follows is for printf.
#define REQUIRE(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: ", __FILE__, __LINE__);                                                            \
            fprintf(stderr, __VA_ARGS__);                                                                              \
            fputc('\n', stderr);                                                                                       \
            _Exit(1);                                                                                                  \
        }                                                                                                              \
    } while (0)
#define VK(call) REQUIRE((call) == VK_SUCCESS, "%s failed", #call)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// [--frames N] [--out FILE.png] [--validate]
typedef struct {
    int frames;
    const char *out;
    bool validate;
} Options;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;
    VkDebugUtilsMessengerEXT messenger;
    VkDeviceQueueCreateInfo queue_info;
} Host;

typedef struct {
    VkImage image;
    VkImageView view;
    VkDeviceMemory memory;
    VkFormat format;
    uint32_t width, height;
} Image;

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
} Buffer;

Options read_options(int argc, char **argv);

// Makes a Vulkan 1.1 instance, and picks a device. With `validate`, any message of that layer ends the program.
// It gives what would create the device, with nothing enabled.
VkDeviceCreateInfo host_start(Host *host, bool validate);
void host_create_device(Host *host, const VkDeviceCreateInfo *info);
void host_stop(Host *host);

uint32_t host_memory_type(const Host *host, uint32_t allowed, VkMemoryPropertyFlags wanted);
// It has four bytes a pixel, and can be drawn on, sampled and copied.
Image host_create_image(const Host *host, VkFormat format, uint32_t width, uint32_t height);
void host_destroy_image(const Host *host, Image image);
Buffer host_create_buffer(const Host *host, VkDeviceSize size, VkBufferUsageFlags usage);
void host_destroy_buffer(const Host *host, Buffer buffer);

VkCommandBuffer host_begin(const Host *host);
void host_submit(const Host *host, VkCommandBuffer commands);
void host_wait(const Host *host, VkCommandBuffer commands);

// These two wait, and leave the image ready to be sampled. The caller frees the pixels that are read.
void host_write(const Host *host, Image image, const void *pixels);
uint8_t *host_read(const Host *host, Image image, VkImageLayout layout);

void save_png(const char *path, Image image, const uint8_t *pixels);

// Ends the program unless a pixel is within 2 of 0xRRGGBB in each channel.
#define EXPECT_PIXEL(image, pixels, x, y, rgb) expect_pixel(image, pixels, x, y, rgb, __FILE__, __LINE__)
void expect_pixel(Image image, const uint8_t *pixels, uint32_t x, uint32_t y, uint32_t rgb, const char *file, int line);

#ifdef __cplusplus
}
#endif

#endif
