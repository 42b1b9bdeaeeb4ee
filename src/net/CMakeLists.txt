keelson_library(net PUBLIC keelson_base PRIVATE keelson_security OpenSSL::SSL Threads::Threads)
