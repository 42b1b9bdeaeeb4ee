#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "controller/decision.h"

namespace keelson::node {

// One write, on its way from the loop to the controller's thread and back.
class Operation {
 public:
  struct Terms {
    Instant arrived;
    Instant deadline = never;  // For leaving the queue. Once decided, it waits for its commit.
    Version api_version = 0;
    bool forwarded = false;
    security::Caller caller;
    bool is_audited = false;  // An admin asked for it, so what it changes is logged.
  };
  struct Plan {
    std::vector<MetadataRecord> records;
    bool atomic = true;
  };

  explicit Operation(Terms given) : terms(std::move(given)) {}
  virtual ~Operation() = default;

  // On the controller's thread. It runs again if Raft took the offsets that the plan was made for.
  virtual Plan decide(const controller::Context& context) = 0;
  // On the loop, once. After NOT_CONTROLLER the plan may yet commit.
  virtual void finish(ApiResult<> outcome) = 0;

  const Terms terms;
  std::string summary;  // Of the latest plan, if it is audited and has records.
};

using OperationPtr = std::unique_ptr<Operation>;

// `decide(context)` gives a Decision, and `done(ApiResult<Response>)` gets its response.
template <class Decide, class Done>
OperationPtr make_operation(Operation::Terms terms, Decide decide, Done done) {
  using Response = decltype(decide(std::declval<const controller::Context&>()).response);

  class Typed final : public Operation {
   public:
    Typed(Terms terms, Decide decide, Done done)
        : Operation(std::move(terms)), decide_(std::move(decide)), done_(std::move(done)) {}

    Plan decide(const controller::Context& context) override {
      auto decision = decide_(context);
      response_ = std::move(decision.response);
      return {std::move(decision.records), decision.atomic};
    }
    void finish(ApiResult<> outcome) override {
      done_(outcome.map([&] { return std::move(response_); }));
    }

   private:
    Decide decide_;
    Done done_;
    Response response_{};
  };
  return std::make_unique<Typed>(std::move(terms), std::move(decide), std::move(done));
}

}  // namespace keelson::node
