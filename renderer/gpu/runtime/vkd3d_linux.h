// vkd3d's own interface, for the Linux halves of pairs.
#pragma once

#include "renderer/d3d12.h"

#define VKD3D_NO_WIN32_TYPES
#define VKD3D_NO_VULKAN_H
// clang-format off
#include <vulkan/vulkan.h>
#include <vkd3d.h>
#include <vkd3d_shader.h>
// clang-format on
