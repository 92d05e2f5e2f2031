# Builds vkd3d 1.14, which is Direct3D 12 on Vulkan and an HLSL compiler, from the copy in Wine 10's source.
# Distributions package a version too old to compile HLSL. It is LGPL, so it stays a shared library.

if(NOT EXISTS "${OFFSTAGE_WINE_SOURCE}/libs/vkd3d")
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/tools/wine-source" OUTPUT_VARIABLE fetched
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(OFFSTAGE_WINE_SOURCE "${fetched}" CACHE PATH "An unpacked Wine 10.0 source tree" FORCE)
endif()
find_program(OFFSTAGE_WIDL NAMES x86_64-w64-mingw32-widl widl REQUIRED)
find_program(OFFSTAGE_BISON bison REQUIRED)
find_program(OFFSTAGE_FLEX flex REQUIRED)

# Builds a changed copy of one of `sources`. After its name come pairs of a text and what replaces it.
function(offstage_patch_vkd3d name)
  file(READ "${tree}/libs/${name}" text)
  math(EXPR last "${ARGC} - 1")
  foreach(new RANGE 2 ${last} 2)
    math(EXPR old "${new} - 1")
    string(FIND "${text}" "${ARGV${old}}" at)
    if(at EQUAL -1)
      message(FATAL_ERROR "vkd3d's ${name} does not hold \"${ARGV${old}}\"")
    endif()
    string(REPLACE "${ARGV${old}}" "${ARGV${new}}" text "${text}")
  endforeach()
  cmake_path(GET name FILENAME file)
  file(WRITE "${out}/${file}.patched" "${text}")
  file(COPY_FILE "${out}/${file}.patched" "${out}/${file}" ONLY_IF_DIFFERENT)
  list(TRANSFORM sources REPLACE ".*/${name}$" "${out}/${file}")
  return(PROPAGATE sources)
endfunction()

block()
  set(wine_include "${OFFSTAGE_WINE_SOURCE}/include")
  set(tree "${OFFSTAGE_WINE_SOURCE}/libs/vkd3d")
  set(out "${PROJECT_BINARY_DIR}/vkd3d")
  file(GLOB sources "${tree}/libs/*/*.c")

  # With real descriptor heaps, Mesa 25's lavapipe holds about 6 GB. vkd3d's own switch is an environment variable, which
  # cannot be set safely once threads run and the adapter is known.
  offstage_patch_vkd3d(vkd3d/device.c
    "device->use_vk_heaps = "
    "device->use_vk_heaps = physical_device_info->properties2.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU && ")

  # lavapipe optimises once before it makes globals local, in a time that grows with the square of their number. That is
  # half a minute for a shader that traces glass. Only a hull shader has several functions that share them.
  offstage_patch_vkd3d(vkd3d-shader/spirv.c
    "reg->idx[0].offset;\n        register_info->storage_class = SpvStorageClassPrivate;"
    "reg->idx[0].offset;\n        register_info->storage_class =
                compiler->shader_type == VKD3D_SHADER_TYPE_HULL ? SpvStorageClassPrivate : SpvStorageClassFunction;"
    "        id = spirv_compiler_emit_variable(compiler, &builder->global_stream,
                SpvStorageClassPrivate, VKD3D_SHADER_COMPONENT_FLOAT, VKD3D_VEC4_SIZE);"
    "        bool shared = compiler->shader_type == VKD3D_SHADER_TYPE_HULL;

        id = spirv_compiler_emit_variable(compiler, shared ? &builder->global_stream : &builder->function_stream,
                shared ? SpvStorageClassPrivate : SpvStorageClassFunction, VKD3D_SHADER_COMPONENT_FLOAT, VKD3D_VEC4_SIZE);"
    "    VKD3D_ASSERT(!compiler->temp_count);\n" ""
    "    if (program->temp_count)\n"
    "    compiler->temp_count = program->temp_count;\n    if (compiler->shader_type == VKD3D_SHADER_TYPE_HULL)\n"
    "        builder->main_function_location = vkd3d_spirv_stream_current_location(&builder->function_stream);"
    "        builder->main_function_location = vkd3d_spirv_stream_current_location(&builder->function_stream);
        if (compiler->shader_type != VKD3D_SHADER_TYPE_HULL)
            spirv_compiler_emit_temps(compiler, compiler->temp_count);")

  # The register allocator searches every allocation for every register, which takes a minute for the path tracer. This
  # chains each register's allocations, newest first, and stops where all the older ones have ended. The code is the same.
  offstage_patch_vkd3d(vkd3d-shader/hlsl_codegen.c
    "    } *allocations;"
    "        uint32_t older, reach;\n    } *allocations;\n    uint32_t newest[1024];"
    "    for (i = 0; i < allocator->count; ++i)\n    {\n        const struct allocation *allocation = &allocator->allocations[i];"
    "    for (i = allocator->newest[reg_idx % 1024]; i; i = allocator->allocations[i - 1].older)
    {
        const struct allocation *allocation = &allocator->allocations[i - 1];

        if (allocation->reach <= first_write)
            break;"
    "    allocation->reg = reg_idx;"
    "    allocation->reg = reg_idx;
    allocation->older = allocator->newest[reg_idx % 1024];
    allocation->reach = max(last_read, allocation->older ? allocator->allocations[allocation->older - 1].reach : 0);
    allocator->newest[reg_idx % 1024] = allocator->count;"
    "#include \"hlsl.h\"" "#include \"passes.h\""
    # Swizzles are folded into operands, as swizzles.c says.
    "    temp_count = allocate_temp_registers(ctx, func);"
    "    hlsl_transform_ir(ctx, outlive_swizzles, &func->body, NULL);\n    temp_count = allocate_temp_registers(ctx, func);"
    "        allocate_instr_temp_register(ctx, instr, allocator);\n\n        switch"
    "        if (ctx->profile->major_version >= 4 && instr->type == HLSL_IR_SWIZZLE)
            instr->reg = under_swizzles(instr)->reg;
        allocate_instr_temp_register(ctx, instr, allocator);\n\n        switch"
    "generate_vsir_get_src_swizzle(instr->reg.writemask, map_writemask);"
    "vsir_swizzle_from_hlsl(hlsl_map_swizzle(hlsl_version_ge(ctx, 4, 0)
                ? swizzle_in_register(instr) : hlsl_swizzle_from_writemask(instr->reg.writemask), map_writemask));"
    "generate_vsir_instr_swizzle(ctx, program, hlsl_ir_swizzle(instr));
                replace_instr_with_last_vsir_instr(ctx, program, instr);" ""
    # The passes that fold constants would otherwise walk mostly dead code, over and over.
    "void hlsl_run_const_passes(struct hlsl_ctx *ctx, struct hlsl_block *body)\n{"
    "static void run_const_passes(struct hlsl_ctx *ctx, struct hlsl_block *body, bool whole)\n{"
    "    hlsl_transform_ir(ctx, split_matrix_copies, body, NULL);"
    "    hlsl_transform_ir(ctx, split_matrix_copies, body, NULL);\n    if (whole)\n        remove_dead_code(ctx, body);"
    "remove_trivial_conditional_branches, body, NULL);\n    } while (progress);\n}"
    "remove_trivial_conditional_branches, body, NULL);
        if (whole)
            remove_dead_code(ctx, body);
    } while (progress);
}

void hlsl_run_const_passes(struct hlsl_ctx *ctx, struct hlsl_block *body)
{
    run_const_passes(ctx, body, false);
}"
    "    transform_unroll_loops(ctx, body);\n    hlsl_run_const_passes(ctx, body);"
    "    transform_unroll_loops(ctx, body);\n    run_const_passes(ctx, body, true);"
    # A branch or a loop that wrote a struct's matrix or array left its old value in use.
    "depth + 1, hlsl_ir_constant(path_node)" "depth + 1, comp_start + hlsl_ir_constant(path_node)"
    "depth + 1, i * subtype_comp_count" "depth + 1, comp_start + i * subtype_comp_count")
  offstage_patch_vkd3d(vkd3d-shader/tpf.c
    "#include \"hlsl.h\"" "#include \"passes.h\""
    "hlsl_map_swizzle(hlsl_swizzle_from_writemask(writemask), map_writemask);
        src->swizzle = swizzle_from_sm4(hlsl_swizzle);
    }
}

static unsigned int sm4_get_index_addressing_from_reg"
    "hlsl_map_swizzle(swizzle_in_register(instr), map_writemask);
        src->swizzle = swizzle_from_sm4(hlsl_swizzle);
    }
}

static unsigned int sm4_get_index_addressing_from_reg"
    "hlsl_swizzle_from_writemask(idx_writemask)" "swizzle_in_register(deref->rel_offset.node)"
    "write_sm4_swizzle(tpf, hlsl_ir_swizzle(instr));" "")
  set(own "${PROJECT_SOURCE_DIR}/cmake/vkd3d")
  list(APPEND sources "${own}/dead_code.c" "${own}/swizzles.c")

  # What Wine's own build would provide.
  set(features BUILTIN_CLZ BUILTIN_POPCOUNT SYNC_ADD_AND_FETCH SYNC_BOOL_COMPARE_AND_SWAP ATOMIC_EXCHANGE_N DLFCN_H
    PTHREAD_H PTHREAD_SETNAME_NP_2 GETTID DECL_PROGRAM_INVOCATION_NAME)
  list(TRANSFORM features REPLACE ".+" "#define HAVE_\\0 1")
  list(JOIN features "\n" features)
  file(CONFIGURE OUTPUT "${out}/config.h" CONTENT [[
#define PACKAGE_NAME "vkd3d"
#define PACKAGE_VERSION "1.14"
#define PACKAGE_STRING PACKAGE_NAME " " PACKAGE_VERSION
#define SONAME_LIBVULKAN "libvulkan.so.1"
@features@
]])
  file(CONFIGURE OUTPUT "${out}/wine/vulkan.h" CONTENT "#include <vulkan/vulkan.h>\n")
  file(CONFIGURE OUTPUT "${out}/guids.c"
    CONTENT "#define INITGUID\n#include <windows.h>\n#include <d3d12.h>\n#include <d3d12sdklayers.h>\n")
  list(APPEND sources "${out}/guids.c")

  foreach(idl IN ITEMS wtypes unknwn objidlbase objidl oaidl ocidl oleidl propidl servprov urlmon msxml d3dcommon
      dxgicommon dxgiformat dxgitype dxgi dxgi1_2 dxgi1_3 dxgi1_4 dxgi1_5 dxgi1_6 d3d12 d3d12sdklayers d3d12shader)
    add_custom_command(OUTPUT "${out}/${idl}.h" WORKING_DIRECTORY "${out}" VERBATIM
      COMMAND "${OFFSTAGE_WIDL}" --nostdinc -h "-I${wine_include}" -o ${idl}.h "${wine_include}/${idl}.idl")
    list(APPEND sources "${out}/${idl}.h")
  endforeach()
  foreach(grammar IN ITEMS hlsl preproc)
    set(parser "${out}/${grammar}.tab.c" "${out}/${grammar}.tab.h" "${out}/${grammar}.yy.c")
    add_custom_command(OUTPUT ${parser} WORKING_DIRECTORY "${out}" VERBATIM
      COMMAND "${OFFSTAGE_BISON}" -Wnone -d -o ${grammar}.tab.c "${tree}/libs/vkd3d-shader/${grammar}.y"
      COMMAND "${OFFSTAGE_FLEX}" -o ${grammar}.yy.c "${tree}/libs/vkd3d-shader/${grammar}.l")
    list(APPEND sources ${parser})
  endforeach()

  add_library(vkd3d SHARED ${sources})
  set_target_properties(vkd3d PROPERTIES
    COMPILE_WARNING_AS_ERROR OFF
    C_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/offstage")
  target_compile_options(vkd3d PRIVATE -O2 -UNDEBUG -w)
  # WINE_UNIX_LIB makes COM methods use the System V calling convention, as DirectX-Headers does on Linux.
  target_compile_definitions(vkd3d PRIVATE _GNU_SOURCE WINE_UNIX_LIB WINE_NO_NAMELESS_EXTENSION LIBVKD3D_SOURCE
    LIBVKD3D_SHADER_SOURCE)
  # Even when tracing is off, each call would format its arguments under one lock.
  target_compile_definitions(vkd3d PRIVATE VKD3D_NO_TRACE_MESSAGES)
  target_include_directories(vkd3d PRIVATE "${out}" "${own}" "${tree}/include" "${tree}/include/private" "${tree}/libs/vkd3d"
    "${tree}/libs/vkd3d-shader" "${wine_include}" ${Vulkan_INCLUDE_DIRS})
  target_include_directories(vkd3d SYSTEM INTERFACE "${tree}/include")
  # Its own calls must not bind to a second Direct3D 12 runtime loaded beside it.
  target_link_options(vkd3d PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic)
  target_link_libraries(vkd3d PRIVATE m)
endblock()
