#include <limits>

#include <gtest/gtest.h>

#include "controller/delegation_tokens.h"
#include "controller/scram_credentials.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using testing::TestController;
using Codes = std::vector<ErrorCode>;

AlterUserScramCredentialsRequest::Upsertion upsertion(std::string user, std::int8_t mechanism = 1,
                                                      std::int32_t iterations = 4096) {
  return {std::move(user), mechanism, iterations, {1, 2}, {3, 4}};
}

Codes codes_of(const auto& response) {
  Codes codes;
  for (const auto& outcome : response.results) codes.push_back(outcome.error_code);
  return codes;
}

TEST(Scram, EachUserSucceedsOrFailsAlone) {
  TestController controller;
  const auto response = controller.submit(AlterUserScramCredentialsRequest{
      .deletions = {{"a", 1}},
      .upsertions = {upsertion(""), upsertion("a"), upsertion("b", 3), upsertion("c", 1, 4095),
                     upsertion("d", 1, 16385), upsertion("e", 1), upsertion("e", 2),
                     upsertion("f", 2, 16384)}});
  using enum ErrorCode;
  EXPECT_EQ(codes_of(response),
            (Codes{unacceptable_credential, resource_not_found, unsupported_sasl_mechanism,
                   unacceptable_credential, unacceptable_credential, duplicate_resource, none}));
  EXPECT_EQ(controller.image().scram_credentials.size(), 1);
}

TEST(Scram, IsDescribedUntilItIsDeleted) {
  TestController controller;
  for (const std::int8_t mechanism : {std::int8_t{2}, std::int8_t{1}}) {
    controller.submit(AlterUserScramCredentialsRequest{.upsertions = {upsertion("a", mechanism)}});
  }
  const auto all = describe(controller.image(), DescribeUserScramCredentialsRequest{});
  ASSERT_EQ(all.results.size(), 1);
  EXPECT_EQ(all.results[0].credential_infos.size(), 2);

  controller.submit(AlterUserScramCredentialsRequest{.deletions = {{"a", 1}}});
  DescribeUserScramCredentialsRequest request;
  request.users = {{"a"}, {"b"}, {"c"}, {"c"}};
  const auto some = describe(controller.image(), request);
  EXPECT_EQ(codes_of(some),
            (Codes{ErrorCode::none, ErrorCode::resource_not_found, ErrorCode::duplicate_resource}));
  EXPECT_EQ(some.results[0].credential_infos.at(0).mechanism, 2);
}

TEST(Scram, RefusesWhatTheLogCannotHold) {
  AlterUserScramCredentialsRequest request{.upsertions = {upsertion("a")}};
  EXPECT_EQ(codes_of(TestController(MetadataVersion{10}).submit(request)),
            Codes{ErrorCode::unsupported_version});
  request.upsertions[0].salt.resize(batch_bytes_max);
  EXPECT_EQ(codes_of(TestController().submit(request)), Codes{ErrorCode::policy_violation});
}

class Tokens : public ::testing::Test {
 protected:
  static constexpr std::int64_t day = to_millis(24h);

  Tokens() {
    controller.config.tokens.secret_key = "key";
    controller.caller.principal.name = "alice";
  }

  Context context() {
    Context context = controller.context();
    context.wall_time = now;
    return context;
  }
  auto submit(const auto& request) { return controller.commit(decide(context(), request)); }
  CreateDelegationTokenResponse create() {
    return submit(CreateDelegationTokenRequest{.renewers = {{"User", "bob"}}});
  }
  std::size_t visible_to(std::string user,
                         DescribeDelegationTokenRequest request = {std::nullopt}) {
    const security::Caller caller{.principal = {.name = std::move(user)}};
    return describe(controller.image(), controller.config, caller, request).tokens.size();
  }

  TestController controller;
  Timestamp now;
};

TEST_F(Tokens, LiveWhileRenewedUpToTheirMaximum) {
  const auto token = create();
  EXPECT_EQ(token.expiry_timestamp_ms, day);
  EXPECT_EQ(token.max_timestamp_ms, 7 * day);
  const RenewDelegationTokenRequest renew{token.hmac, std::numeric_limits<std::int64_t>::max()};
  controller.caller.principal.name = "bob";
  for (int days = 1; days <= 7; ++days) {
    now += 24h;
    EXPECT_EQ(submit(renew).expiry_timestamp_ms, std::min(days + 1, 7) * day);
  }
  EXPECT_TRUE(remove_expired_tokens(context()).records.empty());
  now += 1ms;
  EXPECT_EQ(submit(renew).error_code, ErrorCode::delegation_token_expired);
  controller.commit(remove_expired_tokens(context()));
  EXPECT_EQ(submit(renew).error_code, ErrorCode::delegation_token_not_found);
}

TEST_F(Tokens, OnlyTheOwnerAndRenewersExpireOne) {
  const Bytes password = create().hmac;
  const auto expire = [&](std::int64_t period) {
    return submit(ExpireDelegationTokenRequest{password, period});
  };
  EXPECT_EQ(expire(std::numeric_limits<std::int64_t>::max()).expiry_timestamp_ms, 7 * day);
  controller.caller.principal.name = "eve";
  EXPECT_EQ(expire(-1).error_code, ErrorCode::delegation_token_owner_mismatch);
  controller.caller.principal.name = "bob";
  EXPECT_EQ(expire(-1).error_code, ErrorCode::none);
  EXPECT_TRUE(controller.image().delegation_tokens.empty());
}

TEST_F(Tokens, AreRefusedWithoutAKeyALoginOrARight) {
  const auto error_of = [&](const CreateDelegationTokenRequest& request) {
    return submit(request).error_code;
  };
  EXPECT_EQ(error_of({.renewers = {{"Group", "g"}}}), ErrorCode::invalid_principal_type);
  EXPECT_EQ(error_of({"User", std::string(32767, 'x')}), ErrorCode::invalid_request);
  controller.config.authorizer.enabled = true;
  EXPECT_EQ(error_of({"User", "bob"}), ErrorCode::delegation_token_authorization_failed);
  controller.config.tokens.secret_key.clear();
  EXPECT_EQ(error_of({"User", "alice"}), ErrorCode::delegation_token_auth_disabled);
  controller.caller.principal.token_authenticated = true;
  EXPECT_EQ(error_of({}), ErrorCode::delegation_token_request_not_allowed);
  controller.caller.principal = {};
  controller.forwarded = false;
  EXPECT_EQ(error_of({}), ErrorCode::delegation_token_request_not_allowed);
  EXPECT_TRUE(controller.image().delegation_tokens.empty());
}

TEST_F(Tokens, AreShownOnlyToThoseConcerned) {
  create();
  EXPECT_EQ(visible_to("ANONYMOUS"), 0);
  EXPECT_EQ(visible_to("eve"), 1);
  controller.config.authorizer.enabled = true;
  EXPECT_EQ(visible_to("eve"), 0);
  EXPECT_EQ(visible_to("bob"), 1);
  DescribeDelegationTokenRequest of_another;
  of_another.owners.emplace().push_back({"User", "carol"});
  EXPECT_EQ(visible_to("bob", of_another), 0);
}

}  // namespace
}  // namespace keelson::controller
