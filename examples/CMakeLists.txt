add_executable(example-saxpy saxpy.cpp)
warpsmith_configure(example-saxpy)
target_link_libraries(example-saxpy PRIVATE warpsmith::warpsmith)
