function(warpsmith_layer name)
  add_library(warpsmith_${name} STATIC ${ARGN})
  warpsmith_configure(warpsmith_${name})
  target_include_directories(warpsmith_${name}
    PUBLIC ${PROJECT_SOURCE_DIR}/include
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(warpsmith_${name} PRIVATE fmt::fmt)
endfunction()

warpsmith_layer(support
  support/error.cpp
  support/expr.cpp
  support/geometry.cpp
  support/syntax_tree.cpp
  support/tensor_map.cpp
  support/text.cpp
  support/type.cpp
  support/value.cpp)

warpsmith_layer(ptx_ir
  ptx/ir/constant.cpp
  ptx/ir/emitter.cpp
  ptx/ir/layout.cpp
  ptx/ir/lexer.cpp
  ptx/ir/parse_expression.cpp
  ptx/ir/parser.cpp
  ptx/ir/token_stream.cpp
  ptx/ir/views.cpp)
target_link_libraries(warpsmith_ptx_ir PUBLIC warpsmith_support)
