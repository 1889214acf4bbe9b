// A Vulkan driver that passes everything on to lavapipe, but for what MOCK_* asks. See `mock_gpu.rs`.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define WRAPPED(X) \
    X(vkGetDeviceProcAddr) X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceProperties2) \
    X(vkCreateShaderModule) X(vkCmdDispatch) X(vkCmdDispatchIndirect) X(vkQueueSubmit) \
    X(vkAllocateMemory) X(vkFreeMemory) X(vkWaitSemaphores) X(vkGetSemaphoreCounterValue)
#define DECLARE(name) static PFN_##name real_##name;
WRAPPED(DECLARE)

static void *lavapipe;
static PFN_vkQueueWaitIdle queue_wait_idle;
static long discrete, weak, can_unplug, lose_after, skip_every, memory_cap;
static long submits, waits, dispatches, modules, memory_used;
static struct { VkDeviceMemory handle; long bytes; } allocations[4096];

/* A second driver is built to stand beside the first, as a sound chip in the processor. */
#ifdef INTEGRATED
static long option(const char *name) { return !strcmp(name, "MOCK_DISCRETE"); }
#define TYPE VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
#define NAME "Mock integrated graphics"
#else
static long option(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }
#define TYPE VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
#define NAME "Mock graphics card"
#endif
/* The process that takes the file away has lost the card for good. The next finds it as after a reset. */
static int is_unplugged(void) {
    static int has_taken_file;
    return can_unplug && (has_taken_file |= unlink("unplugged") == 0);
}
static int is_lost(void) { return is_unplugged() || (lose_after && submits >= lose_after); }
static int runs_dispatch(void) { return ++dispatches, !(skip_every && dispatches % skip_every == 0); }

static void *from_lavapipe(const char *name) {
    if (!lavapipe) {
        lavapipe = dlopen("libvulkan_lvp.so", RTLD_NOW | RTLD_NODELETE);
        discrete = option("MOCK_DISCRETE");
        weak = option("MOCK_WEAK");
        can_unplug = option("MOCK_UNPLUG");
        lose_after = option("MOCK_LOSE");
        skip_every = option("MOCK_SKIP");
        memory_cap = option("MOCK_MEMORY") << 20;
    }
    return dlsym(lavapipe, name);
}

__attribute__((destructor)) static void report(void) {
    if (submits && option("MOCK_COUNT"))
        fprintf(stderr, "mock-gpu: submits=%ld waits=%ld dispatches=%ld shaders=%ld\n", submits, waits, dispatches, modules);
}

static void disguise(VkPhysicalDeviceProperties *properties) {
    if (discrete) {
        properties->deviceType = TYPE;
        strcpy(properties->deviceName, NAME);
        properties->limits.maxStorageBufferRange = 1u << 30;
    }
    if (weak) properties->limits.maxColorAttachments = 4;
}

static void mock_vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
    real_vkGetPhysicalDeviceProperties(device, properties);
    disguise(properties);
}

static void mock_vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties) {
    real_vkGetPhysicalDeviceProperties2(device, properties);
    disguise(&properties->properties);
}

static VkResult mock_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                          const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%02ld.spv", getenv("MOCK_SPIRV") ?: "", modules++);
    FILE *file = getenv("MOCK_SPIRV") ? fopen(path, "wb") : NULL;
    if (file) {
        fwrite(info->pCode, 1, info->codeSize, file);
        fclose(file);
    }
    return real_vkCreateShaderModule(device, info, allocator, module);
}

static void mock_vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (runs_dispatch()) real_vkCmdDispatch(commands, x, y, z);
}

static void mock_vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
    if (runs_dispatch()) real_vkCmdDispatchIndirect(commands, buffer, offset);
}

static VkResult mock_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
    if (is_lost()) return VK_ERROR_DEVICE_LOST;
    submits++;
    VkResult result = real_vkQueueSubmit(queue, count, infos, fence);
    // A lost card does no more work. lavapipe would still be at it when the process ends, and crash.
    if (lose_after || can_unplug) queue_wait_idle(queue);
    return result;
}

static VkResult mock_vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    if (memory_cap && memory_used + (long)info->allocationSize > memory_cap) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = real_vkAllocateMemory(device, info, allocator, memory);
    for (int i = 0; result == VK_SUCCESS && i < 4096; i++) {
        if (!allocations[i].handle) {
            allocations[i].handle = *memory;
            memory_used += allocations[i].bytes = info->allocationSize;
            break;
        }
    }
    return result;
}

static void mock_vkFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator) {
    for (int i = 0; memory && i < 4096; i++) {
        if (allocations[i].handle == memory) {
            allocations[i].handle = VK_NULL_HANDLE;
            memory_used -= allocations[i].bytes;
        }
    }
    real_vkFreeMemory(device, memory, allocator);
}

static VkResult mock_vkWaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    waits++;
    VkResult result = real_vkWaitSemaphores(device, info, is_lost() ? 100000000 : timeout);
    return is_lost() ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult mock_vkGetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    return is_lost() ? VK_ERROR_DEVICE_LOST : real_vkGetSemaphoreCounterValue(device, semaphore, value);
}

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction function);

static PFN_vkVoidFunction mock_vkGetDeviceProcAddr(VkDevice device, const char *name) {
    queue_wait_idle = (PFN_vkQueueWaitIdle)real_vkGetDeviceProcAddr(device, "vkQueueWaitIdle");
    return wrap(name, real_vkGetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction function) {
#define REPLACE(wrapped) \
    if (function && (!strcmp(name, #wrapped) || !strcmp(name, #wrapped "KHR"))) { \
        real_##wrapped = (PFN_##wrapped)function; \
        return (PFN_vkVoidFunction)mock_##wrapped; \
    }
    WRAPPED(REPLACE)
    return function;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    return wrap(name, ((PFN_vkGetInstanceProcAddr)from_lavapipe(__func__))(instance, name));
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name) {
    return wrap(name, ((PFN_vkGetInstanceProcAddr)from_lavapipe(__func__))(instance, name));
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    return ((VkResult(*)(uint32_t *))from_lavapipe(__func__))(version);
}
