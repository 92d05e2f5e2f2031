// vkd3d makes each swizzle a mov, which is a third of a shader's instructions. A driver removes them, but lavapipe takes
// time and memory for each that it never gives back. These fold them into the operands that read them.
#include "passes.h"

struct hlsl_ir_node* under_swizzles(struct hlsl_ir_node* node) {
  while (node->type == HLSL_IR_SWIZZLE) node = hlsl_ir_swizzle(node)->val.node;
  return node;
}

uint32_t swizzle_in_register(const struct hlsl_ir_node* node) {
  if (node->type != HLSL_IR_SWIZZLE) return hlsl_swizzle_from_writemask(node->reg.writemask);
  const struct hlsl_ir_swizzle* own = hlsl_ir_swizzle(node);
  const unsigned int width = node->data_type->dimx;
  const uint32_t swizzle = hlsl_combine_swizzles(swizzle_in_register(own->val.node), own->swizzle, width);
  return width == 1 ? swizzle * HLSL_SWIZZLE(Y, Y, Y, Y) : swizzle;  // A scalar is in all four places.
}

bool outlive_swizzles(struct hlsl_ctx* ctx, struct hlsl_ir_node* node, void* context) {
  struct hlsl_ir_node* source = under_swizzles(node);
  source->last_read = max(source->last_read, node->last_read);
  return false;
}
