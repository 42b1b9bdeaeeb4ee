#pragma once

#include <string>
#include <string_view>

#include "server/sample.h"

namespace keelson::server {

// page.html, which the build puts into the program.
extern const std::string_view page_html;

// The JSON that the page asks for. Its shape is the page's own business.
std::string render_page_data(const Sample& sample);

}  // namespace keelson::server
