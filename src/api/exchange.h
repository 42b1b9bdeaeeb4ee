#pragma once

#include "api/dispatch.h"
#include "protocol/frame.h"

namespace keelson::api {

// One request that is being served, and the way back to whoever sent it.
struct Exchange {
  struct Outcome {
    Bytes frame;
    // It should have gone to the active controller. A broker that forwarded it must be told.
    bool misdirected = false;
  };

  node::Node& node;
  Origin origin;
  RequestHeader header;
  security::Caller caller;
  bool forwarded = false;
  Callback<Result<Outcome>> done;
  // Coding it could keep the loop from votes and fetches for too long, so that happens elsewhere.
  bool bulky = false;

  template <class Response>
  void respond(Response response, bool misdirected = false) {
    respond_with([response = std::move(response), version = header.api_version,
                  id = header.correlation_id] { return encode_response(response, version, id); },
                 misdirected);
  }
  void respond_with(Function<Bytes()> encode, bool misdirected);
};

}  // namespace keelson::api
