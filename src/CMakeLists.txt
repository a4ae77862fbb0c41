# The layers, lowest first. docs/architecture.md describes them, and cmake/Layers.cmake has the rules.
include(specgen/Generate.cmake)
include(specgen/Targets.cmake)

warpsmith_generate_targets(target_table)
warpsmith_layer(support GENERATED ${target_table} PUBLIC support)

warpsmith_layer(ptx/ir ABOVE support PUBLIC ptx/editor.hpp ptx/ir.hpp ptx/views.hpp)
warpsmith_generate_ptx(ptx_tables)
warpsmith_layer(ptx/checker ABOVE ptx_ir GENERATED ${ptx_tables}
  PUBLIC ptx/check.hpp ptx/describe.hpp ptx/operand_shape.hpp ptx/target.hpp)
warpsmith_layer(ptx/builder ABOVE ptx_checker
  PUBLIC ptx/blackwell.hpp ptx/builder.hpp ptx/declaration.hpp ptx/function_builder.hpp
         ptx/hopper.hpp ptx/instruction.hpp ptx/operand.hpp ptx/splice.hpp)
warpsmith_layer(ptx/lift ABOVE ptx_checker PUBLIC ptx/lift.hpp)

warpsmith_layer(amdgcn/ir ABOVE support PUBLIC amdgcn/file.hpp amdgcn/ir.hpp)
warpsmith_generate_amdgcn_tables(amdgcn_tables)
warpsmith_layer(amdgcn/checker ABOVE amdgcn_ir GENERATED ${amdgcn_tables}
  PUBLIC amdgcn/describe.hpp)
warpsmith_layer(amdgcn/analysis ABOVE amdgcn_checker PUBLIC amdgcn/check.hpp)
warpsmith_generate_amdgcn_headers(amdgcn_headers)
warpsmith_layer(amdgcn/builder ABOVE amdgcn_analysis GENERATED ${amdgcn_headers}
  PUBLIC amdgcn/builder.hpp amdgcn/mnemonic.hpp amdgcn/operand.hpp amdgcn/symbol.hpp)
warpsmith_layer(amdgcn/lift ABOVE amdgcn_builder PUBLIC amdgcn/lift.hpp)

warpsmith_layer(tile ABOVE amdgcn_builder ptx_builder PUBLIC tile)
warpsmith_layer(interp ABOVE amdgcn_analysis ptx_ir)
warpsmith_layer(runtime ABOVE interp ptx_checker PUBLIC runtime)
warpsmith_layer(formats ABOVE runtime)
warpsmith_layer(inspect ABOVE formats)

target_compile_definitions(warpsmith_formats PRIVATE WARPSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsmith_formats PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_link_libraries(warpsmith_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The interpreter changes the host's rounding mode.
target_compile_options(warpsmith_interp PRIVATE -frounding-math)
target_link_libraries(warpsmith_interp PRIVATE Threads::Threads)
warpsmith_precompile(warpsmith_interp)
warpsmith_share_precompiled(warpsmith_support warpsmith_ptx_ir warpsmith_ptx_checker
  warpsmith_ptx_builder warpsmith_ptx_lift warpsmith_amdgcn_ir warpsmith_amdgcn_checker
  warpsmith_amdgcn_analysis warpsmith_amdgcn_builder warpsmith_amdgcn_lift warpsmith_tile
  warpsmith_runtime warpsmith_formats warpsmith_inspect)

warpsmith_join_batches(support/findings support/host support/syntax INTO support)
warpsmith_join_batches(tile/blackwell tile/hopper INTO tile)
warpsmith_join_batches(runtime/cuda runtime/timing INTO runtime)
warpsmith_join_batches(interp/matrix interp/races INTO interp/memory)
warpsmith_join_batches(interp/ptx/matrix interp/ptx/memory interp/ptx/values INTO interp/ptx)
warpsmith_join_batches(runtime/cpu runtime/description runtime/findings runtime/hip
  INTO runtime/modules)
warpsmith_optimize_lightly(warpsmith_amdgcn_builder warpsmith_amdgcn_lift warpsmith_ptx_lift
  warpsmith_inspect)

# In one batch, GCC inlines less into the parser and the emitter, and they lose 5% of their speed.
set_target_properties(warpsmith_ptx_ir PROPERTIES UNITY_BUILD OFF)
