#include "protocol/frame.h"

#include "protocol/field_codecs.h"
#include "protocol/session_messages.h"

namespace keelson {

Result<RequestHeader> read_request_header(Reader& in) {
  RequestHeader header;
  in.set_flexible(false);  // The client id keeps its classic length in every version.
  read(in, header.api_key);
  read(in, header.api_version);
  read(in, header.correlation_id);
  read(in, header.client_id);
  if (!in.ok()) return fail("the request header is cut short");
  return header;
}

void write_request_header(Writer& out, const RequestHeader& header, const Schema& schema) {
  out.set_flexible(false);
  write(out, header.api_key);
  write(out, header.api_version);
  write(out, header.correlation_id);
  write(out, header.client_id);
  if (schema.flexible(header.api_version)) out.unsigned_varint(0);
}

bool has_flexible_response_header(const Schema& schema, Version version) {
  return schema.flexible(version) && schema.id != ApiVersionsResponse::schema.id;
}

}  // namespace keelson
