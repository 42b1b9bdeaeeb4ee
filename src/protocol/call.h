#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/functional.h"
#include "base/link_error.h"
#include "protocol/frame.h"

namespace keelson {

// A request and its callback, with their types hidden so that one queue can hold any.
class Call {
 public:
  virtual ~Call() = default;

  [[nodiscard]] virtual const Schema& schema() const = 0;
  [[nodiscard]] virtual Bytes encode(Version version, std::int32_t correlation_id,
                                     const std::string& client_id) const = 0;
  // Keeps the response for succeed().
  [[nodiscard]] virtual Result<> decode(ByteView frame, Version version,
                                        std::int32_t correlation_id) = 0;
  virtual void succeed() = 0;
  virtual void fail(const LinkError& error) = 0;
};

template <class Request>
class TypedCall final : public Call {
 public:
  using Response = typename Request::Response;

  TypedCall(Request request, Callback<LinkResult<Response>> done)
      : request_(std::move(request)), done_(std::move(done)) {}

  [[nodiscard]] const Schema& schema() const override { return Request::schema; }

  [[nodiscard]] Bytes encode(Version version, std::int32_t correlation_id,
                             const std::string& client_id) const override {
    return encode_request(request_, version, correlation_id, client_id);
  }

  [[nodiscard]] Result<> decode(ByteView frame, Version version,
                                std::int32_t correlation_id) override {
    response_ = TRY(decode_response<Response>(frame, version, correlation_id));
    return {};
  }

  void succeed() override { done_(std::move(response_)); }
  void fail(const LinkError& error) override { done_(tl::unexpected(error)); }

 private:
  Request request_;
  Response response_;
  Callback<LinkResult<Response>> done_;
};

}  // namespace keelson
