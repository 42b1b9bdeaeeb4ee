#pragma once

// ApiVersions, and the numbers of DescribeCluster, which controllers and brokers share.

#include <algorithm>
#include <array>
#include <span>

#include "metadata/image.h"
#include "protocol/frame.h"
#include "protocol/session_messages.h"

namespace keelson::api {

inline constexpr std::int8_t broker_endpoints = 1;
inline constexpr std::int8_t controller_endpoints = 2;

// An API as it is advertised.
struct Offer {
  std::int16_t key = 0;
  std::string_view name;
  VersionRange versions;
};

template <class Api, std::size_t size>
constexpr std::array<Offer, size> offers_of(const std::array<Api, size>& table) {
  std::array<Offer, size> offers;
  std::ranges::transform(table, offers.begin(), [](const Api& api) {
    return Offer{api.schema.id, api.schema.name, api.versions};
  });
  return offers;
}

ApiVersionsResponse describe_versions(const ApiVersionsRequest& request, Version version,
                                      std::span<const Offer> apis,
                                      const metadata::Features& features,
                                      std::int16_t kraft_version);

// The response to a request that is too new, in the layout that every client knows.
Bytes refuse_version(const RequestHeader& header);

// Only the APIs: a stranger learns nothing about the cluster, and is not taken for a voter.
Bytes versions_before_login(const RequestHeader& header, std::span<const Offer> apis);

}  // namespace keelson::api
