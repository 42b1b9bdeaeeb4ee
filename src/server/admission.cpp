#include "server/admission.h"

#include <optional>
#include <utility>

namespace keelson::server {

bool Admission::passes(ByteView frame, net::Responder& responder) {
  std::optional<api::LoginGate::Step> step = gate_.intercept(frame);
  if (!step) return true;
  carry_out(*std::move(step), std::move(responder));
  return false;
}

void Admission::carry_out(api::LoginGate::Step step, net::Responder responder) {
  using Kind = api::LoginGate::Step::Kind;
  using Lane = net::LoginThread::Lane;
  switch (step.kind) {
    case Kind::reply:
      return responder.send(std::move(step.frame).value());
    case Kind::admit:
      return responder.admit(std::move(step.frame).value());
    case Kind::refuse:
      return responder.refuse(std::move(step.frame), step.reason);
    case Kind::drop:
      return;  // A responder that goes unused closes its connection.
    case Kind::check:
      break;
  }
  const Lane lane = responder.has_open_claim() ? Lane::urgent : Lane::under_way;
  check_ = thread_.run(
      lane, std::move(step.check),
      [this, responder = std::move(responder)](api::LoginGate::Verdict verdict) mutable {
        carry_out(gate_.conclude(std::move(verdict)), std::move(responder));
      });
}

}  // namespace keelson::server
