// vkd3d inlines every call, and copies a struct field by field at each. It drops a store only if no part of its variable
// is read again, only after all its other passes, and one link of a chain on each walk. This drops every store that no
// load can see, and whatever fed it, in one walk from the last instruction to the first.
#include "passes.h"

// Time runs with the walk, so backwards through the program.
struct walk {
  struct hlsl_ctx* ctx;
  struct rb_tree variables;
  unsigned int time;
};

struct variable {
  struct rb_entry entry;
  const struct hlsl_ir_var* var;
  unsigned int components;
  unsigned int wanted_since[];  // For each, the time of the furthest load that no store has answered, or 0.
};

static int compare_variable(const void* key, const struct rb_entry* entry) {
  const uintptr_t other = (uintptr_t)RB_ENTRY_VALUE(entry, const struct variable, entry)->var;
  return ((uintptr_t)key > other) - ((uintptr_t)key < other);
}

static void free_variable(struct rb_entry* entry, void* context) {
  vkd3d_free(RB_ENTRY_VALUE(entry, struct variable, entry));
}

static struct variable* find_variable(struct walk* walk, const struct hlsl_ir_var* var) {
  struct rb_entry* entry = rb_get(&walk->variables, var);
  return entry ? RB_ENTRY_VALUE(entry, struct variable, entry) : NULL;
}

// Returns whether the path is constant. If it is not, it may lead to any component.
static bool find_range(struct walk* walk, const struct variable* variable, const struct hlsl_deref* deref,
                       unsigned int* start, unsigned int* count) {
  if (hlsl_component_index_range_from_deref(walk->ctx, deref, start, count)) return true;
  *start = 0;
  *count = variable->components;
  return false;
}

static void want(struct walk* walk, const struct hlsl_deref* deref) {
  if (!deref->var) return;
  struct variable* variable = find_variable(walk, deref->var);
  if (!variable) {
    const unsigned int components = hlsl_type_component_count(deref->var->data_type);
    if (!(variable = hlsl_alloc(walk->ctx, offsetof(struct variable, wanted_since[components])))) return;
    variable->var = deref->var;
    variable->components = components;
    rb_put(&walk->variables, deref->var, &variable->entry);
  }
  unsigned int start, count;
  find_range(walk, variable, deref, &start, &count);
  for (unsigned int i = start; i < start + count; ++i) {
    if (!variable->wanted_since[i]) variable->wanted_since[i] = walk->time;
  }
}

// Every path to a later load in the store's own block passes the store. One beyond that block may be reached without it.
static bool answer(struct walk* walk, const struct hlsl_ir_store* store, unsigned int block_end) {
  if (store->lhs.var->is_output_semantic) return true;
  struct variable* variable = find_variable(walk, store->lhs.var);
  if (!variable) return false;
  unsigned int start, count;
  const bool exact = find_range(walk, variable, &store->lhs, &start, &count);
  const bool masked = exact && store->rhs.node->data_type->class <= HLSL_CLASS_VECTOR;
  bool wanted = false;
  for (unsigned int i = 0; i < count; ++i) {
    unsigned int* since = &variable->wanted_since[start + i];
    if (masked && !(store->writemask & (1u << i))) continue;
    wanted = wanted || *since;
    if (exact && *since > block_end) *since = 0;
  }
  return wanted;
}

static void walk_block(struct walk* walk, struct hlsl_block* block, bool removes);

// Returns whether the instruction is needed.
static bool visit(struct walk* walk, struct hlsl_ir_node* node, unsigned int block_end, bool removes) {
  struct hlsl_ir_switch_case* each;
  switch (node->type) {
    case HLSL_IR_CONSTANT:
    case HLSL_IR_EXPR:
    case HLSL_IR_INDEX:
    case HLSL_IR_SWIZZLE:
      return !list_empty(&node->uses);
    case HLSL_IR_LOAD:
      if (list_empty(&node->uses)) return false;
      want(walk, &hlsl_ir_load(node)->src);
      return true;
    case HLSL_IR_RESOURCE_LOAD:
      if (list_empty(&node->uses)) return false;
      want(walk, &hlsl_ir_resource_load(node)->resource);
      want(walk, &hlsl_ir_resource_load(node)->sampler);
      return true;
    case HLSL_IR_RESOURCE_STORE:
      want(walk, &hlsl_ir_resource_store(node)->resource);
      return true;
    case HLSL_IR_STORE:
      return answer(walk, hlsl_ir_store(node), block_end);
    case HLSL_IR_IF:
      walk_block(walk, &hlsl_ir_if(node)->else_block, removes);
      walk_block(walk, &hlsl_ir_if(node)->then_block, removes);
      return !list_empty(&hlsl_ir_if(node)->then_block.instrs) || !list_empty(&hlsl_ir_if(node)->else_block.instrs);
    case HLSL_IR_LOOP:
      // The first walk finds what the next round loads.
      walk_block(walk, &hlsl_ir_loop(node)->body, false);
      if (removes) walk_block(walk, &hlsl_ir_loop(node)->body, true);
      return true;
    case HLSL_IR_SWITCH:
      LIST_FOR_EACH_ENTRY_REV(each, &hlsl_ir_switch(node)->cases, struct hlsl_ir_switch_case, entry) {
        walk_block(walk, &each->body, removes);
      }
      return true;
    default:
      return true;
  }
}

static void walk_block(struct walk* walk, struct hlsl_block* block, bool removes) {
  const unsigned int block_end = walk->time;
  struct hlsl_ir_node *node, *earlier;
  LIST_FOR_EACH_ENTRY_SAFE_REV(node, earlier, &block->instrs, struct hlsl_ir_node, entry) {
    ++walk->time;
    if (visit(walk, node, block_end, removes) || !removes || walk->ctx->result) continue;
    list_remove(&node->entry);
    hlsl_free_instr(node);
  }
}

void remove_dead_code(struct hlsl_ctx* ctx, struct hlsl_block* body) {
  struct walk walk = {.ctx = ctx};
  rb_init(&walk.variables, compare_variable);
  walk_block(&walk, body, true);
  rb_destroy(&walk.variables, free_variable, NULL);
}
