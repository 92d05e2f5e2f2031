// What Vkd3d.cmake adds to vkd3d's HLSL compiler.
#pragma once

#include "hlsl.h"

// The block is a whole program, with its calls inlined.
void remove_dead_code(struct hlsl_ctx* ctx, struct hlsl_block* body);

// A swizzle has no register or instruction of its own: its users read the register of the node under it.
struct hlsl_ir_node* under_swizzles(struct hlsl_ir_node* node);
uint32_t swizzle_in_register(const struct hlsl_ir_node* node);

// For hlsl_transform_ir(), between finding when each node is last read and giving it a register.
bool outlive_swizzles(struct hlsl_ctx* ctx, struct hlsl_ir_node* node, void* context);
