#include "node/replica.h"

#include "base/invariant.h"
#include "raft/wire.h"

namespace keelson::node {
namespace {

Route route_of(raft::Link link, Address address) {
  const bool fetches = link.lane == raft::Lane::fetch;
  return {link.peer, fetches ? Route::Purpose::fetches : Route::Purpose::votes, std::move(address)};
}

PeerCalls::Request to_wire(const raft::Request& request, const std::string& cluster_id) {
  return std::visit(
      [&](const auto& message) {
        constexpr bool sendable = requires { raft::render(message, cluster_id); };
        INVARIANT(sendable, "Raft wants to send request kind {}", request.index());
        if constexpr (sendable) return PeerCalls::Request(raft::render(message, cluster_id));
        return PeerCalls::Request();
      },
      request);
}

raft::Reply from_wire(const PeerCalls::Response& response, std::string_view listener) {
  return std::visit(
      [&](const auto& message) {
        if constexpr (requires { raft::parse(message, listener); })
          return raft::parse(message, listener);
        return raft::Reply{.error = ErrorCode::unknown_server_error};
      },
      response);
}

}  // namespace

Replica::Replica(const Environment& environment, std::string cluster_id, raft::Quorum quorum,
                 Store store, Task on_change)
    : environment_(environment),
      cluster_id_(std::move(cluster_id)),
      quorum_(std::move(quorum)),
      on_change_(std::move(on_change)),
      disk_(environment, std::move(store), [this](raft::Input input) { step(std::move(input)); }),
      alarm_(environment.loop.make_alarm([this] { step(raft::input::Tick()); })),
      join_report_(environment.loop, quorum_) {}

void Replica::ask(raft::Request request, Callback<raft::Reply> done) {
  next_request_ = next_request_ + 1;
  askers_.emplace(next_request_, std::move(done));
  step(raft::input::Asked{next_request_, std::move(request)});
}

void Replica::step(raft::Input input) {
  inputs_.push_back(std::move(input));
  if (inputs_.size() > 1) return;
  for (; !inputs_.empty(); inputs_.pop_front()) {
    if (const auto* synced = std::get_if<raft::input::Synced>(&inputs_.front())) {
      writes_synced_ += synced->writes;
      stats_.syncs.add(synced->took, environment_.loop.now());
    }
    raft::Effects effects = quorum_.step(std::move(inputs_.front()), environment_.loop.now(),
                                         environment_.loop.wall_time());
    // The input stays in the queue, so no other is ever taken.
    if (effects.halt) return environment_.halt(*effects.halt);
    measure(effects);
    carry_out(std::move(effects));
    on_change_();
  }
}

void Replica::measure(const raft::Effects& effects) {
  const Instant now = environment_.loop.now();
  if (effects.election) stats_.add(*effects.election, now, environment_.loop.wall_time());
  const bool leads = quorum_.tenure().has_value();
  if (!leads) appended_at_.clear();
  for (const raft::Write& write : effects.writes) {
    const auto* append = std::get_if<raft::write::Append>(&write);
    if (append == nullptr) continue;
    (leads ? stats_.records_appended : stats_.records_fetched)
        .add(append->batch.header().record_count, now);
    if (leads) appended_at_.emplace_back(append->batch.end_offset(), now);
  }
  for (; !appended_at_.empty() && appended_at_.front().first <= quorum_.committed();
       appended_at_.pop_front()) {
    stats_.commits.add(now - appended_at_.front().second, now);
  }
}

void Replica::carry_out(raft::Effects effects) {
  store(std::move(effects.writes));
  for (; !held_.empty() && held_.front().until_write <= writes_synced_; held_.pop_front()) {
    held_.front().send();
  }
  for (raft::Call& call : effects.calls)
    send_when_safe([this, call = std::move(call)] { send(call); });
  for (raft::Answer& answer : effects.answers) fill_and_respond(std::move(answer));
  alarm_->set(effects.wake);
  keep_voters_connected();
}

void Replica::store(std::vector<raft::Write> writes) {
  const Overloaded note{
      [&](const raft::write::Election&) { last_election_write_ = writes_issued_; },
      [&](const raft::write::Append& append) { cache_.append(append.batch); },
      [&](const raft::write::Truncate& cut) { cache_.truncate(cut.end); },
      [&](const raft::write::InstallDownload&) { cache_ = {}; },
      [](const auto&) {},
  };
  for (const raft::Write& write : writes) {
    ++writes_issued_;
    std::visit(note, write);
  }
  if (!writes.empty()) disk_.write(std::move(writes));
}

void Replica::send_when_safe(Task send) {
  if (writes_synced_ >= last_election_write_) return send();
  held_.push_back({last_election_write_, std::move(send)});
}

void Replica::send(const raft::Call& call) {
  const raft::Link link = call.link;
  Network::Options options{.min_version = raft::min_version(call.request)};
  if (link.lane == raft::Lane::fetch) {
    options.on_progress = [this, link] { step(raft::input::Receiving{link}); };
  }
  environment_.network.call(
      route_of(link, call.address), to_wire(call.request, cluster_id_), std::move(options),
      [this, link, address = call.address](const LinkResult<PeerCalls::Response>& outcome) {
        LinkResult<raft::Reply> reply = outcome.map([&](const PeerCalls::Response& response) {
          return from_wire(response, quorum_.settings().listener);
        });
        join_report_.on_outcome(link, address, reply);
        step(raft::input::Answered{link, std::move(reply)});
      });
}

void Replica::fill_and_respond(raft::Answer answer) {
  const raft::RequestId id = answer.id;
  raft::Reply& reply = answer.reply;
  const auto read = [](const auto& wanted) {
    return [wanted](Store& store) { return store.read(wanted); };
  };
  const Overloaded by_source{
      [&](std::monostate) { respond(id, std::move(reply)); },
      [&](const raft::ReadLog& wanted) {
        if (auto batches = cache_.read(wanted.from, wanted.bytes_max); !batches.empty()) {
          reply.body = raft::Fetched{std::move(batches)};
          return respond(id, std::move(reply));
        }
        disk_.run(read(wanted), [this, id, reply](std::vector<RecordBatch> batches) mutable {
          // In a later epoch we may have truncated, and these would be another leader's batches.
          if (quorum_.epoch() == reply.epoch) reply.body = raft::Fetched{std::move(batches)};
          respond(id, std::move(reply));
        });
      },
      [&](const raft::ReadSnapshot& wanted) {
        snapshot_asked_at_ = environment_.loop.now();
        disk_.run(read(wanted),
                  [this, id, reply](Result<raft::SnapshotPiece, ErrorCode> piece) mutable {
                    if (piece) {
                      reply.body = *std::move(piece);
                    } else {
                      reply.error = piece.error();
                    }
                    respond(id, std::move(reply));
                  });
      },
  };
  std::visit(by_source, answer.fill);
}

void Replica::respond(raft::RequestId id, raft::Reply reply) {
  auto asker = askers_.extract(id);
  INVARIANT(!asker.empty(), "a second answer to request {}", id);
  send_when_safe([done = std::move(asker.mapped()), reply = std::move(reply)]() mutable {
    done(std::move(reply));
  });
}

void Replica::keep_voters_connected() {
  if (quorum_.voters() == connected_voters_) return;
  connected_voters_ = quorum_.voters();
  const raft::Settings& settings = quorum_.settings();
  std::vector<Route> routes;
  for (const raft::Voter& voter : connected_voters_) {
    const auto address = raft::address_on(voter.endpoints, settings.listener);
    if (!address || voter.key.id == settings.self.id) continue;
    for (const raft::Lane lane : {raft::Lane::control, raft::Lane::fetch}) {
      routes.push_back(route_of({voter.key.id, lane}, *address));
    }
  }
  environment_.network.keep_open(std::move(routes));
}

}  // namespace keelson::node
