#pragma once

#include <span>

#include "api/exchange.h"
#include "api/versions.h"

namespace keelson::api {

// An API that we serve, and so advertise.
struct Api {
  const Schema& schema;
  VersionRange versions;
  bool forwardable;  // It may come in an Envelope.
  // `body` is what follows the common part of the header.
  void (*serve)(Exchange exchange, Reader& body);
};

// In the order of their keys.
std::span<const Api> apis();
std::span<const Offer> offers();
const Api* find_api(std::int16_t key);

}  // namespace keelson::api
