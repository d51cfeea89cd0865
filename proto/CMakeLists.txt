# Makes the library `target` from the named files of tenon/v1, with gRPC stubs if GRPC is given.
function(tenon_proto_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg GRPC "" NAMES)
  set(sources)
  foreach(name IN LISTS arg_NAMES)
    set(proto ${CMAKE_CURRENT_SOURCE_DIR}/tenon/v1/${name}.proto)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/tenon/v1/${name})
    set(outputs ${stem}.pb.cc ${stem}.pb.h)
    set(flags --cpp_out=${CMAKE_CURRENT_BINARY_DIR})
    if(arg_GRPC)
      list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
      list(APPEND flags --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
           --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} ${flags} ${proto}
      DEPENDS ${proto}
      VERBATIM)
    list(APPEND sources ${outputs})
  endforeach()
  add_custom_target(${target}_generated DEPENDS ${sources})
  add_dependencies(tenon_generated ${target}_generated)
  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_generated)
  target_include_directories(${target} SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# The generated sources alone, which is all that clang-tidy needs.
add_custom_target(tenon_generated)

tenon_proto_library(tenon_messages NAMES expr job journal monitor plan shuffle status table task)
target_link_libraries(tenon_messages PUBLIC protobuf::libprotobuf)

tenon_proto_library(tenon_services GRPC NAMES coordinator_service worker_service)
target_link_libraries(tenon_services PUBLIC tenon_messages gRPC::grpc++)
