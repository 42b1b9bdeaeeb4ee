#pragma once

#include <memory>

#include "api/login_gate.h"
#include "net/login_thread.h"
#include "net/responder.h"

namespace keelson::server {

// Carries out the steps of one connection's LoginGate.
class Admission {
 public:
  Admission(net::LoginThread& thread, api::LoginGate gate)
      : thread_(thread), gate_(std::move(gate)) {}
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;

  // False if the frame is the gate's to answer.
  [[nodiscard]] bool passes(ByteView frame, net::Responder& responder);
  [[nodiscard]] const api::Origin& origin() const { return gate_.origin(); }

 private:
  void carry_out(api::LoginGate::Step step, net::Responder responder);

  net::LoginThread& thread_;
  api::LoginGate gate_;
  std::shared_ptr<net::LoginThread::Job> check_;
};

}  // namespace keelson::server
