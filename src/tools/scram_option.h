#pragma once

#include <string_view>

#include "base/error.h"
#include "protocol/metadata_records.h"

namespace keelson::tools {

// The value of --add-scram, as in `SCRAM-SHA-256=[name=alice,password=secret]`. Any part of a
// mistyped value may be the password, so no error repeats one.
Result<UserScramCredentialRecord> parse_scram_option(std::string_view text);

}  // namespace keelson::tools
