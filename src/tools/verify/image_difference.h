#pragma once

#include <string>
#include <vector>

#include "metadata/image.h"

namespace keelson::tools {

// One line for each way in which an image that we replayed differs from a snapshot of the same
// offset. What Kafka merely writes differently is passed over. No line holds a secret.
std::vector<std::string> differences(const metadata::Image& replayed,
                                     const metadata::Image& snapshot);

}  // namespace keelson::tools
