tenon_library(tenon_client PUBLIC tenon_coordinator tenon_worker PRIVATE CLI11::CLI11)

add_executable(tenon main.cc)
target_link_libraries(tenon PRIVATE tenon_client)
tenon_settings(tenon)
