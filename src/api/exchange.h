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

  template <class Response>
  void respond(const Response& response, bool misdirected = false) {
    done(
        Outcome{encode_response(response, header.api_version, header.correlation_id), misdirected});
  }
};

}  // namespace keelson::api
