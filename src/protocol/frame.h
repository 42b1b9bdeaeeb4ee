#pragma once

// A request or a response with its header. The length in front of it belongs to the transport.

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/reader.h"
#include "protocol/writer.h"

namespace keelson {

struct RequestHeader {
  std::int16_t api_key = 0;
  Version api_version = 0;
  std::int32_t correlation_id = 0;
  std::optional<std::string> client_id;
};

// Reads the part of the header that is the same for every API; read_request does the rest.
Result<RequestHeader> read_request_header(Reader& in);
void write_request_header(Writer& out, const RequestHeader& header, const Schema& schema);

// A client must be able to read an ApiVersions response before it knows what the server speaks.
bool has_flexible_response_header(const Schema& schema, Version version);

template <class Request>
Result<Request> read_request(Reader& in, const RequestHeader& header) {
  in.set_flexible(Request::schema.flexible(header.api_version));
  in.skip_tagged_fields();
  return in.message<Request>(header.api_version);
}

template <class Request>
Bytes encode_request(const Request& request, Version version, std::int32_t correlation_id,
                     const std::string& client_id) {
  Writer out;
  write_request_header(out, {Request::schema.id, version, correlation_id, client_id},
                       Request::schema);
  out.message(request, version);
  return out.take();
}

template <class Response>
Frame frame_response(const Response& response, Version version, std::int32_t correlation_id) {
  Writer out;
  out.integer(correlation_id);
  if (has_flexible_response_header(Response::schema, version)) out.unsigned_varint(0);
  out.message(response, version);
  return out.take_frame();
}

// For a response that is all in memory.
template <class Response>
Bytes encode_response(const Response& response, Version version, std::int32_t correlation_id) {
  return frame_response(response, version, correlation_id).bytes;
}

template <class Response>
Result<Response> decode_response(ByteView frame, Version version, std::int32_t correlation_id) {
  Reader in(frame);
  if (const auto answered = in.integer<std::int32_t>(); answered != correlation_id) {
    return fail("got the answer to request {} in place of {}", answered, correlation_id);
  }
  in.set_flexible(has_flexible_response_header(Response::schema, version));
  in.skip_tagged_fields();
  return in.message<Response>(version);
}

}  // namespace keelson
