keelson_library(net PUBLIC keelson_base PRIVATE Threads::Threads)
