tenon_library(tenon_rpc PUBLIC tenon_core tenon_services
              PRIVATE OpenSSL::Crypto OpenSSL::SSL gRPC::grpc++_reflection httplib::httplib)
