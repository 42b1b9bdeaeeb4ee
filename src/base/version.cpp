#include "base/version.h"

namespace keelson {

std::string_view software_version() { return KEELSON_VERSION; }

}  // namespace keelson
