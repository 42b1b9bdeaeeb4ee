#include "broker/controller_channel.h"

namespace keelson::broker {

void ControllerChannel::aim(const Address& controller) {
  if (std::exchange(controller_, controller) == controller) return;
  link_ = environment_.network.connect(Network::Peer::controller, controller);
  for (auto& [id, abandon] : std::exchange(on_abandon_, {}))
    environment_.loop.post(std::move(abandon));
}

}  // namespace keelson::broker
