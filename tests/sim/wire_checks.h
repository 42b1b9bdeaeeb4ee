#pragma once

// A Java replica halts on some answers that we would merely ignore. We must never give one.

#include "raft/wire.h"
#include "sim/setup.h"
#include "sim/story.h"

namespace keelson::sim {

void check_answer(Story& story, NodeId asker, const raft::Request& request,
                  const raft::Reply& reply);

template <class Request>
concept RaftRequest = requires(const Request& request) { raft::parse(request, cluster_id); };
static_assert(RaftRequest<FetchRequest>, "a change to parse() would turn these checks off");

template <class Request>
void check_exchange(Story& story, NodeId asker, const Request& request,
                    const typename Request::Response& response) {
  if constexpr (RaftRequest<Request>) {
    check_answer(story, asker, raft::parse(request, cluster_id).value(),
                 raft::parse(response, listener_name));
  }
}

}  // namespace keelson::sim
