#pragma once

#include "broker/log/log_config.h"
#include "protocol/error_code.h"
#include "protocol/record_batch.h"

namespace keelson::broker {

// Checks what a producer sent for one partition, record by record, and gives it the timestamps and
// the compression that the topic asks for. Returns the header that `batch` then has.
ApiResult<BatchHeader> admit_batch(Bytes& batch, const LogConfig& config, Timestamp now);

}  // namespace keelson::broker
