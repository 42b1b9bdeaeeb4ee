keelson_library(server PUBLIC keelson_security
                PRIVATE keelson_api keelson_client absl::cleanup absl::strings nlohmann_json ${SYSTEMD_LIBRARY})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(READ page.html page)
file(CONFIGURE OUTPUT page_html.cpp @ONLY CONTENT [[
#include <string_view>
namespace keelson::server { extern const std::string_view page_html = R"html(@page@)html"; }
]])
target_sources(keelson_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_html.cpp)
