# libtenon_client.so, which other projects use as tenon::client. It compiles the few files that
# ClusterClient needs a second time, so that the engine does not pay for position-independent code.
set(generated_sources coordinator_service.grpc.pb.cc coordinator_service.pb.cc job.pb.cc
                      status.pb.cc)
list(TRANSFORM generated_sources PREPEND ${PROJECT_BINARY_DIR}/proto/tenon/v1/)
set_source_files_properties(${generated_sources} PROPERTIES GENERATED ON COMPILE_OPTIONS -w)

add_library(tenon_client_library SHARED
  ${generated_sources}
  client/cluster_client.cc
  core/base/failpoint.cc core/base/machine.cc core/base/random_id.cc core/base/status.cc core/base/text.cc
  core/storage/descriptor.cc core/storage/file_steps.cc core/storage/local_files.cc
  core/storage/paths.cc
  rpc/address.cc rpc/certificate.cc rpc/credentials.cc rpc/transport.cc)
add_dependencies(tenon_client_library tenon_generated)
tenon_settings(tenon_client_library)
target_include_directories(tenon_client_library SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/proto)
target_link_libraries(tenon_client_library PRIVATE
  gRPC::grpc++ protobuf::libprotobuf OpenSSL::Crypto PkgConfig::utf8proc
  absl::cord absl::statusor absl::str_format absl::strings absl::time)
target_link_options(tenon_client_library PRIVATE LINKER:--as-needed,--no-undefined)
set_target_properties(tenon_client_library PROPERTIES
  OUTPUT_NAME tenon_client
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  # Or clang-tidy would check these files twice.
  EXPORT_COMPILE_COMMANDS OFF)
