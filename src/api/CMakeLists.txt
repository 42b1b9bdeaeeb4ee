keelson_library(api PUBLIC keelson_node)
