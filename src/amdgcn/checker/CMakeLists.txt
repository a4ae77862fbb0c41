set(sources ${PROJECT_SOURCE_DIR}/src)

add_executable(warpsmith-specgen-amdgcn
  ${sources}/specgen/amdgcn/expansion.cpp
  ${sources}/specgen/amdgcn/main.cpp
  ${sources}/specgen/amdgcn/notation.cpp
  ${sources}/specgen/amdgcn/read_spec.cpp
  ${sources}/specgen/amdgcn/write_tables.cpp)
warpsmith_configure(warpsmith-specgen-amdgcn)
# It takes longer to optimize than it ever runs.
target_compile_options(warpsmith-specgen-amdgcn PRIVATE -O0)
target_include_directories(warpsmith-specgen-amdgcn PRIVATE ${sources})
target_link_libraries(warpsmith-specgen-amdgcn
  PRIVATE warpsmith_support fmt::fmt nlohmann_json::nlohmann_json)

set(tables ${PROJECT_BINARY_DIR}/generated/amdgcn_tables.cpp)
file(GLOB families CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/spec/amdgcn/*.json)
add_custom_command(
  OUTPUT ${tables}
  COMMAND warpsmith-specgen-amdgcn ${PROJECT_SOURCE_DIR}/spec/amdgcn ${PROJECT_BINARY_DIR}/generated
  DEPENDS warpsmith-specgen-amdgcn ${families}
  COMMENT "Generating the checker's tables from spec/amdgcn")

warpsmith_layer(amdgcn_checker
  ${tables}
  constants.cpp
  describe.cpp
  fields.cpp
  match.cpp
  match_form.cpp
  modifiers.cpp
  number_kinds.cpp
  operands.cpp
  rules.cpp
  tables.cpp
  wording.cpp)
target_include_directories(warpsmith_amdgcn_checker PRIVATE ${sources})
target_link_libraries(warpsmith_amdgcn_checker PUBLIC warpsmith_amdgcn_ir)
