keelson_library(net PUBLIC keelson_base PRIVATE keelson_security absl::strings OpenSSL::SSL Threads::Threads
                TEST keelson_security)
