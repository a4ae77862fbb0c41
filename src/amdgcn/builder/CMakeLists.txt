set(sources ${PROJECT_SOURCE_DIR}/src)

add_executable(warpsmith-specgen-amdgcn-headers ${sources}/specgen/amdgcn/write_headers.cpp)
warpsmith_configure(warpsmith-specgen-amdgcn-headers)
target_include_directories(warpsmith-specgen-amdgcn-headers PRIVATE ${sources})
target_link_libraries(warpsmith-specgen-amdgcn-headers PRIVATE warpsmith_amdgcn_checker fmt::fmt)

set(generated ${PROJECT_BINARY_DIR}/generated/include)
set(headers
  ${generated}/warpsmith/amdgcn/instructions.hpp ${generated}/warpsmith/amdgcn/modifiers.hpp)
add_custom_command(
  OUTPUT ${headers}
  COMMAND warpsmith-specgen-amdgcn-headers ${generated}/warpsmith/amdgcn
  DEPENDS warpsmith-specgen-amdgcn-headers
  COMMENT "Generating the builder's mnemonics from spec/amdgcn")

warpsmith_layer(amdgcn_builder
  ${headers}
  allocator.cpp
  builder.cpp
  control_flow.cpp
  formats.cpp
  instruction_text.cpp
  kernel_text.cpp
  launch.cpp
  lower.cpp
  module_builder.cpp
  operator_code.cpp
  print.cpp
  rewrite.cpp)
target_include_directories(warpsmith_amdgcn_builder
  PUBLIC $<BUILD_INTERFACE:${generated}>
  PRIVATE ${sources})
target_link_libraries(warpsmith_amdgcn_builder PUBLIC warpsmith_amdgcn_analysis)
