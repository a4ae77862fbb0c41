function(warpsmith_layer name)
  add_library(warpsmith_${name} STATIC ${ARGN})
  warpsmith_configure(warpsmith_${name})
  target_include_directories(warpsmith_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(warpsmith_${name} PRIVATE fmt::fmt)
  if(NOT name STREQUAL "interp")  # It has options of its own.
    warpsmith_share_precompiled(warpsmith_${name})
  endif()
endfunction()

warpsmith_layer(support
  support/constants.cpp
  support/cpp_names.cpp
  support/cpp_writer.cpp
  support/cpu_options.cpp
  support/error.cpp
  support/expr.cpp
  support/expr_node.cpp
  support/expr_operators.cpp
  support/expr_text.cpp
  support/expr_types.cpp
  support/files.cpp
  support/geometry.cpp
  support/host_memory.cpp
  support/loop.cpp
  support/narrow_floats.cpp
  support/parse_expr.cpp
  support/print_format.cpp
  support/process.cpp
  support/source_text.cpp
  support/stored_file.cpp
  support/syntax_tree.cpp
  support/tensor_map.cpp
  support/text.cpp
  support/traced_function.cpp
  support/type.cpp
  support/value.cpp
  support/value_range.cpp
  support/widen.cpp)

warpsmith_layer(ptx_ir
  ptx/ir/constant.cpp
  ptx/ir/editor.cpp
  ptx/ir/emitter.cpp
  ptx/ir/layout.cpp
  ptx/ir/lexer.cpp
  ptx/ir/parse_expression.cpp
  ptx/ir/parser.cpp
  ptx/ir/rename.cpp
  ptx/ir/symbol_table.cpp
  ptx/ir/token_stream.cpp
  ptx/ir/views.cpp)
target_link_libraries(warpsmith_ptx_ir PUBLIC warpsmith_support)

warpsmith_layer(amdgcn_ir
  amdgcn/ir/blocks.cpp
  amdgcn/ir/conditions.cpp
  amdgcn/ir/emitter.cpp
  amdgcn/ir/expand.cpp
  amdgcn/ir/lexer.cpp
  amdgcn/ir/macro.cpp
  amdgcn/ir/parse_operands.cpp
  amdgcn/ir/parser.cpp
  amdgcn/ir/read_operands.cpp
  amdgcn/ir/registers.cpp
  amdgcn/ir/source.cpp
  amdgcn/ir/symbols.cpp
  amdgcn/ir/token_stream.cpp
  amdgcn/ir/trivia.cpp)
target_link_libraries(warpsmith_amdgcn_ir PUBLIC warpsmith_support)

add_subdirectory(amdgcn/checker)

warpsmith_layer(amdgcn_analysis
  amdgcn/analysis/branches.cpp
  amdgcn/analysis/check.cpp
  amdgcn/analysis/descriptors.cpp
  amdgcn/analysis/directives.cpp
  amdgcn/analysis/hazards.cpp
  amdgcn/analysis/includes.cpp
  amdgcn/analysis/kernels.cpp
  amdgcn/analysis/look_back.cpp
  amdgcn/analysis/matrix_hazards.cpp
  amdgcn/analysis/metadata.cpp
  amdgcn/analysis/read_program.cpp
  amdgcn/analysis/sections.cpp
  amdgcn/analysis/waits.cpp
  amdgcn/analysis/yaml.cpp)
target_link_libraries(warpsmith_amdgcn_analysis PUBLIC warpsmith_amdgcn_checker)

add_subdirectory(amdgcn/builder)

warpsmith_layer(amdgcn_lift
  amdgcn/lift/layout.cpp
  amdgcn/lift/lift_code.cpp
  amdgcn/lift/lift_data.cpp
  amdgcn/lift/lift_instruction.cpp
  amdgcn/lift/lift_launch.cpp
  amdgcn/lift/lift_module.cpp)
target_link_libraries(warpsmith_amdgcn_lift PUBLIC warpsmith_amdgcn_builder)

add_executable(warpsmith-specgen
  specgen/main.cpp
  specgen/modifier_notation.cpp
  specgen/operand_notation.cpp
  specgen/read_spec.cpp
  specgen/write_headers.cpp
  specgen/write_tables.cpp)
warpsmith_configure(warpsmith-specgen)
# Much of the build waits for this tool, and it runs for a moment either way.
target_compile_options(warpsmith-specgen PRIVATE -O0)
target_include_directories(warpsmith-specgen PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(warpsmith-specgen
  PRIVATE warpsmith_support fmt::fmt nlohmann_json::nlohmann_json)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(generated_files
  ${generated}/ptx_tables.cpp
  ${generated}/include/warpsmith/ptx/instructions.hpp
  ${generated}/include/warpsmith/ptx/names.hpp)
file(GLOB spec_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/spec/ptx/*.json)
add_custom_command(
  OUTPUT ${generated_files}
  COMMAND warpsmith-specgen ${PROJECT_SOURCE_DIR}/spec/ptx ${generated}
  DEPENDS warpsmith-specgen ${spec_files}
  COMMENT "Generating the builder's chains and the checker's tables from spec/ptx")

warpsmith_layer(ptx_checker
  ${generated_files}
  ptx/checker/calls.cpp
  ptx/checker/check_declarations.cpp
  ptx/checker/check_directives.cpp
  ptx/checker/check_features.cpp
  ptx/checker/check_module.cpp
  ptx/checker/check_resources.cpp
  ptx/checker/checker.cpp
  ptx/checker/describe.cpp
  ptx/checker/describe_operands.cpp
  ptx/checker/match.cpp
  ptx/checker/modifiers.cpp
  ptx/checker/operands.cpp
  ptx/checker/resolver.cpp
  ptx/checker/spec.cpp
  ptx/checker/target.cpp)
target_include_directories(warpsmith_ptx_checker PUBLIC $<BUILD_INTERFACE:${generated}/include>)
target_link_libraries(warpsmith_ptx_checker PUBLIC warpsmith_ptx_ir)

warpsmith_layer(ptx_builder
  ptx/builder/builder.cpp
  ptx/builder/control_flow.cpp
  ptx/builder/declarations.cpp
  ptx/builder/formats.cpp
  ptx/builder/function.cpp
  ptx/builder/hopper.cpp
  ptx/builder/instruction.cpp
  ptx/builder/ir_writer.cpp
  ptx/builder/labels.cpp
  ptx/builder/lower.cpp
  ptx/builder/module_builder.cpp
  ptx/builder/module_state.cpp
  ptx/builder/names.cpp
  ptx/builder/operand.cpp
  ptx/builder/print.cpp
  ptx/builder/registers.cpp
  ptx/builder/splice.cpp
  ptx/builder/statements.cpp
  ptx/builder/variables.cpp)
target_link_libraries(warpsmith_ptx_builder PUBLIC warpsmith_ptx_checker)

warpsmith_layer(ptx_lift
  ptx/lift/lift_declaration.cpp
  ptx/lift/lift_function.cpp
  ptx/lift/lift_instruction.cpp
  ptx/lift/lift_module.cpp
  ptx/lift/lifting.cpp
  ptx/lift/structure.cpp)
target_link_libraries(warpsmith_ptx_lift PUBLIC warpsmith_ptx_checker)

warpsmith_layer(tile
  tile/amdgcn_vendor.cpp
  tile/atoms.cpp
  tile/builder.cpp
  tile/copy.cpp
  tile/fragment.cpp
  tile/layout.cpp
  tile/layout_algebra.cpp
  tile/map.cpp
  tile/mma.cpp
  tile/operations.cpp
  tile/parameters.cpp
  tile/ptx_vendor.cpp
  tile/reduce.cpp
  tile/shared_layout.cpp
  tile/struct.cpp
  tile/tile.cpp)
target_link_libraries(warpsmith_tile PUBLIC warpsmith_amdgcn_builder warpsmith_ptx_builder)

warpsmith_layer(interp
  interp/amdgcn/control.cpp
  interp/amdgcn/conversions.cpp
  interp/amdgcn/decode_kernel.cpp
  interp/amdgcn/decoder.cpp
  interp/amdgcn/float_mode.cpp
  interp/amdgcn/float_operations.cpp
  interp/amdgcn/image.cpp
  interp/amdgcn/in_flight.cpp
  interp/amdgcn/integer_operations.cpp
  interp/amdgcn/lane_moves.cpp
  interp/amdgcn/launch.cpp
  interp/amdgcn/matrix.cpp
  interp/amdgcn/memory.cpp
  interp/amdgcn/operations.cpp
  interp/amdgcn/scalar_alu.cpp
  interp/amdgcn/transfers.cpp
  interp/amdgcn/unwritten.cpp
  interp/amdgcn/vector_alu.cpp
  interp/amdgcn/wave.cpp
  interp/atomic_operation.cpp
  interp/barriers.cpp
  interp/calls.cpp
  interp/clock.cpp
  interp/conflicts.cpp
  interp/deadlock.cpp
  interp/device_runtime.cpp
  interp/findings.cpp
  interp/float_format.cpp
  interp/fragment.cpp
  interp/global_memory.cpp
  interp/global_shadow.cpp
  interp/grid.cpp
  interp/machine.cpp
  interp/mbarrier.cpp
  interp/memory.cpp
  interp/ordering.cpp
  interp/products.cpp
  interp/profile.cpp
  interp/ptx/arithmetic.cpp
  interp/ptx/async_copies.cpp
  interp/ptx/atomics.cpp
  interp/ptx/bit_fields.cpp
  interp/ptx/bulk_copies.cpp
  interp/ptx/compare.cpp
  interp/ptx/control_flow.cpp
  interp/ptx/conversions.cpp
  interp/ptx/decode_kernel.cpp
  interp/ptx/decoder.cpp
  interp/ptx/float.cpp
  interp/ptx/half.cpp
  interp/ptx/integer.cpp
  interp/ptx/loads_and_stores.cpp
  interp/ptx/logic.cpp
  interp/ptx/matrix_moves.cpp
  interp/ptx/matrix_operands.cpp
  interp/ptx/mbarriers.cpp
  interp/ptx/memory_operands.cpp
  interp/ptx/mma.cpp
  interp/ptx/module_image.cpp
  interp/ptx/moves.cpp
  interp/ptx/ptx_frontend.cpp
  interp/ptx/special_registers.cpp
  interp/ptx/symbols.cpp
  interp/ptx/synchronization.cpp
  interp/ptx/tensor_maps.cpp
  interp/ptx/video.cpp
  interp/ptx/warp_operations.cpp
  interp/ptx/wgmma.cpp
  interp/scheduler.cpp
  interp/shared_shadow.cpp
  interp/tensor_core.cpp
  interp/tma.cpp
  interp/unwritten.cpp
  interp/warp.cpp)
target_compile_options(warpsmith_interp PRIVATE -frounding-math)
warpsmith_precompile(warpsmith_interp)
target_link_libraries(warpsmith_interp PUBLIC warpsmith_ptx_ir warpsmith_amdgcn_analysis)

warpsmith_layer(runtime
  runtime/allocation.cpp
  runtime/binding.cpp
  runtime/buffer.cpp
  runtime/bundle.cpp
  runtime/code_object.cpp
  runtime/comgr.cpp
  runtime/compiled_signature.cpp
  runtime/cpu_backend.cpp
  runtime/cuda_backend.cpp
  runtime/cuda_context.cpp
  runtime/cuda_load_failure.cpp
  runtime/cuda_target.cpp
  runtime/device.cpp
  runtime/disk_cache.cpp
  runtime/entry_point.cpp
  runtime/formulas.cpp
  runtime/graph_resources.cpp
  runtime/hip_backend.cpp
  runtime/hip_context.cpp
  runtime/json_field.cpp
  runtime/kernel.cpp
  runtime/llvm_tools.cpp
  runtime/module_cache.cpp
  runtime/module_options.cpp
  runtime/module_warnings.cpp
  runtime/number.cpp
  runtime/overlap.cpp
  runtime/ptxas.cpp
  runtime/read_launch_case.cpp
  runtime/read_signature.cpp
  runtime/run_launch_case.cpp
  runtime/shared_library.cpp
  runtime/stream.cpp
  runtime/tensor.cpp
  runtime/warnings.cpp
  runtime/write_signature.cpp)
target_link_libraries(warpsmith_runtime
  PUBLIC warpsmith_support
  PRIVATE warpsmith_interp warpsmith_ptx_checker Threads::Threads ${CMAKE_DL_LIBS}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
