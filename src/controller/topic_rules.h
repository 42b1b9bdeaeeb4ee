#pragma once

// What a topic's name and configs must be like, when it is created and when they are changed.

#include <string_view>

#include "controller/decision.h"
#include "metadata/image.h"
#include "protocol/error_code.h"

namespace keelson::controller {

ApiResult<> check_topic_name(std::string_view name);

// UNKNOWN_TOPIC_OR_PARTITION if there is none.
ApiResult<const metadata::Topic*> find_topic(const metadata::Image& image, std::string_view name);

// Checks each value that differs, and then that all the effective values agree with one another.
ApiResult<> check_topic_configs(const Context& context, const metadata::ConfigValues& before,
                                const metadata::ConfigValues& after);

}  // namespace keelson::controller
