# The build-time tools that turn spec/ into C++ in build/generated. Each function sets its argument
# to the files that its tool writes.

function(warpsmith_generator target layer)
  add_executable(${target} ${ARGN})
  warpsmith_configure(${target})
  # A generator takes longer to optimize than it ever runs.
  target_compile_options(${target} PRIVATE -O0)
  warpsmith_link(${PROJECT_SOURCE_DIR}/src/specgen ${WARPSMITH_VIEWS}/specgen/specgen)
  target_include_directories(${target} PRIVATE ${WARPSMITH_VIEWS}/specgen)
  warpsmith_use_layers(${target} PRIVATE ${layer})
  target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json)
endfunction()

function(warpsmith_generate_ptx variable)
  warpsmith_sources(sources specgen/ptx)
  warpsmith_generator(warpsmith-specgen-ptx support ${sources})
  set(headers ${WARPSMITH_GENERATED}/include/warpsmith/ptx)
  set(files ${WARPSMITH_GENERATED}/ptx_tables.cpp ${headers}/instructions.hpp ${headers}/names.hpp)
  file(GLOB spec CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/spec/ptx/*.json)
  add_custom_command(
    OUTPUT ${files}
    COMMAND warpsmith-specgen-ptx ${PROJECT_SOURCE_DIR}/spec/ptx ${WARPSMITH_GENERATED}
    DEPENDS warpsmith-specgen-ptx ${spec}
    COMMENT "Generating the builder's chains and the checker's tables from spec/ptx")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

function(warpsmith_generate_amdgcn_tables variable)
  warpsmith_sources(sources specgen/amdgcn)
  warpsmith_generator(warpsmith-specgen-amdgcn amdgcn_ir ${sources})
  # It fills in the checker's structs, so it reads their header before the checker is built.
  target_include_directories(warpsmith-specgen-amdgcn PRIVATE ${WARPSMITH_VIEWS}/amdgcn_checker)
  set(tables ${WARPSMITH_GENERATED}/amdgcn_tables.cpp)
  file(GLOB spec CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/spec/amdgcn/*.json)
  add_custom_command(
    OUTPUT ${tables}
    COMMAND warpsmith-specgen-amdgcn ${PROJECT_SOURCE_DIR}/spec/amdgcn ${WARPSMITH_GENERATED}
    DEPENDS warpsmith-specgen-amdgcn ${spec}
    COMMENT "Generating the checker's tables from spec/amdgcn")
  set(${variable} ${tables} PARENT_SCOPE)
endfunction()

function(warpsmith_generate_amdgcn_headers variable)
  warpsmith_generator(warpsmith-specgen-mnemonics amdgcn_checker specgen/amdgcn_mnemonics.cpp)
  set(folder ${WARPSMITH_GENERATED}/include/warpsmith/amdgcn)
  set(headers ${folder}/instructions.hpp ${folder}/modifiers.hpp)
  add_custom_command(
    OUTPUT ${headers}
    COMMAND warpsmith-specgen-mnemonics ${folder}
    DEPENDS warpsmith-specgen-mnemonics
    COMMENT "Generating the builder's mnemonics from spec/amdgcn")
  set(${variable} ${headers} PARENT_SCOPE)
endfunction()
