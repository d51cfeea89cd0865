# Gives a target the project's include root and warnings.
function(tenon_settings target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<BOOL:${TENON_WERROR}>:-Werror>)
endfunction()

# Makes the static library `target` from every source file under the current folder but main.cc.
# The other arguments go to target_link_libraries.
function(tenon_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} ${ARGN})
  tenon_settings(${target})
endfunction()
