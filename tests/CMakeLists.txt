find_package(GTest CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(tenon_test_support STATIC ${support_sources})
target_link_libraries(tenon_test_support PUBLIC tenon_core GTest::gmock GTest::gtest_main)
tenon_settings(tenon_test_support)

# Makes one program, and one CTest test, of the tests under `folder`.
function(tenon_test folder)
  string(REPLACE "/" "_" target ${folder}_test)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE tenon_test_support ${ARGN})
  tenon_settings(${target})
  # Test code is compiled far more often than it is slow.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${folder} COMMAND ${target} --gtest_brief=1)
endfunction()

tenon_test(core)
