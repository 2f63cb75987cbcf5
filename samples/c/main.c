// The full renderer from C, on the program's own device, command buffer and image.
//
//     cc main.c $(pkg-config --cflags --libs heliodon vulkan) -o sample && ./sample picture.ppm

#include <heliodon.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 480, HEIGHT = 270 };

// Both Vulkan and Heliodon return 0 for success.
#define CHECK(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "failed: %s\n", #call), exit(1)))

static void write_log(void *stream, HeliodonResult result, const char *text) {
    fprintf(stream, "heliodon: %s (%s)\n", text, heliodon_result_message(result));
}

static void add_box(HeliodonScene *scene, HeliodonMaterialId material, HeliodonBox box) {
    static const float corners[] = {0,0,0, 1,0,0, 0,1,0, 1,1,0, 0,0,1, 1,0,1, 0,1,1, 1,1,1};
    static const uint32_t indices[] = {0,4,6, 0,6,2, 1,3,7, 1,7,5, 0,1,5, 0,5,4, 2,6,7, 2,7,3, 0,2,3, 0,3,1, 4,5,7, 4,7,6};
    HeliodonMesh mesh = {sizeof mesh, .positions = corners, .vertex_count = 8, .indices = indices, .index_count = 36};
    HeliodonInstance instance = {sizeof instance, .material = material, .transform = {
        [0] = box.max.x - box.min.x, [5] = box.max.y - box.min.y, [10] = box.max.z - box.min.z,
        [12] = box.min.x, box.min.y, box.min.z, 1}};
    HeliodonInstanceId id;
    CHECK(heliodon_scene_add_mesh(scene, &mesh, &instance.mesh));
    CHECK(heliodon_scene_add_instance(scene, &instance, &id));
}

static HeliodonScene *make_scene(const HeliodonLog *log) {
    HeliodonScene *scene;
    HeliodonMaterial material = {.struct_size = sizeof material};
    HeliodonMaterialId white;
    CHECK(heliodon_scene_create(log, &scene));
    CHECK(heliodon_material_defaults(&material));
    material.base_color[0] = material.base_color[1] = material.base_color[2] = 0.8f;
    CHECK(heliodon_scene_add_material(scene, &material, &white));
    add_box(scene, white, (HeliodonBox){{-6, -1, -6}, {6, 0, 6}});
    add_box(scene, white, (HeliodonBox){{-1, 0, -1}, {1, 3, 1}});
    return scene;
}

// Opens the first device, with the features that Heliodon asks for.
static HeliodonDevice open_device(VkPhysicalDeviceFeatures *features, VkPhysicalDeviceVulkan13Features *features_13) {
    HeliodonDevice gpu = {sizeof gpu, vkGetInstanceProcAddr, .features = features, .features_13 = features_13,
        .frames_in_flight = 1};
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &gpu.instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical_device) < 0 || count == 0);

    heliodon_required_features(features, features_13);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = gpu.queue_family,
        .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, features_13, .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue, .pEnabledFeatures = features};
    CHECK(vkCreateDevice(gpu.physical_device, &device, NULL, &gpu.device));
    return gpu;
}

static VkDeviceMemory allocate(const HeliodonDevice *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &all);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags) {
        CHECK(++type == all.memoryTypeCount);
    }
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

// An image to draw to, and a buffer to read it through.
typedef struct {
    HeliodonImage image;
    VkBuffer buffer;
    VkDeviceMemory image_memory, buffer_memory;
} Target;

static Target make_target(const HeliodonDevice *gpu) {
    Target it = {.image = {sizeof it.image, .format = VK_FORMAT_R8G8B8A8_SRGB, .extent = {WIDTH, HEIGHT},
        .layout_before = VK_IMAGE_LAYOUT_UNDEFINED, .layout_after = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL}};
    VkMemoryRequirements needs;
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
        .format = it.image.format, .extent = {WIDTH, HEIGHT, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    CHECK(vkCreateImage(gpu->device, &image, NULL, &it.image.image));
    vkGetImageMemoryRequirements(gpu->device, it.image.image, &needs);
    it.image_memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(vkBindImageMemory(gpu->device, it.image.image, it.image_memory, 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = it.image.image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = image.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CHECK(vkCreateImageView(gpu->device, &view, NULL, &it.image.view));

    VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4 * WIDTH * HEIGHT,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    CHECK(vkCreateBuffer(gpu->device, &buffer, NULL, &it.buffer));
    vkGetBufferMemoryRequirements(gpu->device, it.buffer, &needs);
    it.buffer_memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(gpu->device, it.buffer, it.buffer_memory, 0));
    return it;
}

static void destroy_target(VkDevice device, const Target *it) {
    vkDestroyBuffer(device, it->buffer, NULL);
    vkDestroyImageView(device, it->image.view, NULL);
    vkDestroyImage(device, it->image.image, NULL);
    vkFreeMemory(device, it->buffer_memory, NULL);
    vkFreeMemory(device, it->image_memory, NULL);
}

static void record_frame(HeliodonRenderer *renderer, HeliodonShadows *shadows, const HeliodonScene *scene,
                         const Target *target, VkCommandBuffer commands) {
    HeliodonVec3 eye = {5, 7, 10}, middle = {0, 0, 0}, up = {0, 1, 0};
    HeliodonView view = {sizeof view, .to_sun = {-0.6, 0.7, 0.2}, .sun_color = {1, 1, 1},
        .camera = heliodon_camera_look_at(eye, middle, up, 0.8, (double)WIDTH / HEIGHT, 0.1, 100)};
    HeliodonImageId image;
    HeliodonShadowMapId map;
    CHECK(heliodon_frame_begin(renderer, scene));
    CHECK(heliodon_frame_import(renderer, &target->image, &image));
    CHECK(heliodon_frame_cast_all(renderer, shadows, &view, &map));
    CHECK(heliodon_frame_draw(renderer, map, &view, image, 0));
    CHECK(heliodon_frame_record(renderer, commands));

    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {WIDTH, HEIGHT, 1}};
    vkCmdCopyImageToBuffer(commands, target->image.image, target->image.layout_after, target->buffer, 1, &copy);
    VkMemoryBarrier copied = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &copied, 0, NULL, 0, NULL);
}

static void save(VkDevice device, const Target *target, const char *path) {
    void *pixels;
    CHECK(vkMapMemory(device, target->buffer_memory, 0, VK_WHOLE_SIZE, 0, &pixels));
    FILE *file = fopen(path, "wb");
    CHECK(file == NULL);
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) fwrite((char *)pixels + 4 * i, 3, 1, file);
    CHECK(fclose(file));
}

int main(int argc, char **argv) {
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceVulkan13Features features_13;
    HeliodonDevice gpu = open_device(&features, &features_13);
    Target target = make_target(&gpu);

    HeliodonLog log = {write_log, stderr};
    HeliodonScene *scene = make_scene(&log);
    HeliodonRenderer *renderer;
    HeliodonShadows *shadows;
    CHECK(heliodon_renderer_create(&gpu, &log, &renderer));
    CHECK(heliodon_shadows_create(NULL, &log, &shadows));

    VkQueue queue;
    VkCommandBuffer commands;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = gpu.queue_family};
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    vkGetDeviceQueue(gpu.device, gpu.queue_family, 0, &queue);
    CHECK(vkCreateCommandPool(gpu.device, &pool, NULL, &buffer.commandPool));
    CHECK(vkAllocateCommandBuffers(gpu.device, &buffer, &commands));

    CHECK(vkBeginCommandBuffer(commands, &begin));
    record_frame(renderer, shadows, scene, &target, commands);
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(heliodon_frame_submitted(renderer));
    CHECK(vkQueueWaitIdle(queue));
    save(gpu.device, &target, argc > 1 ? argv[1] : "c.ppm");

    heliodon_shadows_destroy(shadows);
    heliodon_renderer_destroy(renderer);
    heliodon_scene_destroy(scene);
    destroy_target(gpu.device, &target);
    vkDestroyCommandPool(gpu.device, buffer.commandPool, NULL);
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
    return 0;
}
