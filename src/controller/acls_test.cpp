#include "controller/acls.h"

#include <gtest/gtest.h>

#include "controller/client_quotas.h"
#include "controller/create_partitions.h"
#include "controller/create_topics.h"
#include "controller/delete_topics.h"
#include "controller/testing/test_controller.h"

namespace keelson::controller {
namespace {

using testing::TestController;
using Creation = CreateAclsRequest::Creation;

constexpr std::int8_t any = 1;
const DeleteAclsRequest::Filter everything{any,          std::nullopt, any, std::nullopt,
                                           std::nullopt, any,          any};

Creation may_read(std::string topic, std::string host = "*") {
  return {2, std::move(topic), 3, "User:ann", std::move(host), 3, 3};
}

CreateAclsRequest numbered(int from, int to) {
  CreateAclsRequest request;
  for (int i = from; i < to; ++i) request.creations.push_back(may_read(std::to_string(i)));
  return request;
}

TestController guarded(MetadataVersion version = MetadataVersion::latest) {
  return TestController(version, {.authorizer = {.enabled = true}});
}

TEST(Acls, NeedAnAuthorizer) {
  TestController controller;
  constexpr ErrorCode disabled = ErrorCode::security_disabled;
  EXPECT_EQ(controller.submit(numbered(0, 1)).results.at(0).error_code, disabled);
  EXPECT_EQ(controller.submit(DeleteAclsRequest{{everything}}).filter_results.at(0).error_code,
            disabled);
  EXPECT_EQ(describe(controller.image(), controller.config, DescribeAclsRequest()).error_code,
            disabled);
}

TEST(Acls, AreWrittenOnceAndRemovedOnce) {
  TestController controller = guarded();
  controller.submit(CreateAclsRequest{{may_read("a"), may_read("a")}});
  EXPECT_EQ(controller.written.size(), 1);
  EXPECT_EQ(controller.submit(CreateAclsRequest{{may_read("a")}}).results.at(0).error_code,
            ErrorCode::none);
  EXPECT_TRUE(controller.written.empty());

  const auto response = controller.submit(DeleteAclsRequest{{everything, everything}});
  EXPECT_EQ(controller.written.size(), 1);
  EXPECT_EQ(response.filter_results.at(1).matching_acls.size(), 1);
  EXPECT_EQ(controller.image().acl_index, metadata::AclIndex());
}

TEST(Acls, WithAnUnusableCodeFailAlone) {
  TestController controller = guarded();
  for (const auto field : {&Creation::resource_type, &Creation::resource_pattern_type,
                           &Creation::operation, &Creation::permission_type}) {
    for (const int code : {-1, 0, 1, 99}) {
      Creation bad = may_read("bad");
      bad.*field = static_cast<std::int8_t>(code);
      const auto results = controller.submit(CreateAclsRequest{{bad, may_read("a")}}).results;
      EXPECT_EQ(results.at(0).error_code, ErrorCode::invalid_request);
      EXPECT_EQ(results.at(1).error_code, ErrorCode::none);
    }
  }
  EXPECT_EQ(controller.image().acls.size(), 1);
}

TEST(Acls, TakeRangesOnlyOnceEveryBrokerReadsThem) {
  const CreateAclsRequest request{{may_read("a", "10.0.0.0/8")}};
  EXPECT_EQ(guarded(MetadataVersion{31}).submit(request).results.at(0).error_code,
            ErrorCode::unsupported_version);
  EXPECT_EQ(guarded(MetadataVersion::cidr_acls).submit(request).results.at(0).error_code,
            ErrorCode::none);
}

TEST(Acls, ChangeByNoMoreThanABatchAtOnce) {
  TestController controller = guarded();
  EXPECT_EQ(controller.submit(numbered(0, 10'001)).results.at(0).error_code,
            ErrorCode::policy_violation);
  for (const Creation& acl : numbered(0, 10'001).creations) {
    const AccessControlEntryRecord record{
        Uuid::random(controller.random), 2, acl.resource_name, 3, acl.principal, acl.host, 3, 3};
    ASSERT_TRUE(controller.timeline.apply(record, controller.next_offset));
  }
  EXPECT_EQ(controller.submit(DeleteAclsRequest{{everything}}).filter_results.at(0).error_code,
            ErrorCode::invalid_request);
  EXPECT_TRUE(controller.written.empty());
}

class MutationQuota : public ::testing::Test {
 protected:
  MutationQuota() {
    controller_.add_broker(1);
    call_as("ann", "app");
  }

  void call_as(const char* user, const char* client_id) {
    controller_.caller = {{"User", user}, "127.0.0.1", client_id};
  }

  void limit(std::vector<QuotaEntityPart> entity, double rate) {
    controller_.submit(
        AlterClientQuotasRequest{{{std::move(entity), {{"controller_mutation_rate", rate}}}}});
    ASSERT_EQ(controller_.written.size(), 1);
  }

  // The error and the throttle time.
  std::pair<ErrorCode, int> create(int partitions, Version version = 7) {
    const auto response = controller_.submit(
        CreateTopicsRequest{{{std::to_string(topics_++), partitions, 1}}}, version);
    return {response.topics.at(0).error_code, response.throttle_time_ms};
  }

  static constexpr ErrorCode ok = ErrorCode::none;
  static constexpr ErrorCode exceeded = ErrorCode::throttling_quota_exceeded;
  TestController controller_;
  int topics_ = 0;
};

TEST_F(MutationQuota, AllowsOneOverdraftAndThenRefusesUntilItIsRepaid) {
  limit({{"user", "ann"}}, 2);
  EXPECT_EQ(create(30), std::pair(ok, 0));
  EXPECT_EQ(create(1), std::pair(exceeded, 4000));
  EXPECT_EQ(controller_.submit(CreatePartitionsRequest{{{"0", 31, std::nullopt}}})
                .results.at(0)
                .error_code,
            exceeded);
  EXPECT_EQ(controller_.submit(DeleteTopicsRequest{{{"0"}}}).responses.at(0).error_code, exceeded);
  EXPECT_EQ(create(2, 5), std::pair(ok, 5000));

  controller_.now += 5s;
  EXPECT_EQ(controller_.submit(DeleteTopicsRequest{{{"0"}}}).responses.at(0).error_code, ok);
  EXPECT_EQ(create(1), std::pair(exceeded, 15'000));
}

TEST_F(MutationQuota, IsTheMostSpecificOneAndIsSharedByThoseItDoesNotTellApart) {
  limit({{"client-id", "app"}}, 100);
  limit({{"user", std::nullopt}}, 1);
  EXPECT_EQ(create(12).first, ok);
  call_as("ann", "other");
  EXPECT_EQ(create(1), std::pair(exceeded, 1000));
  call_as("bob", "app");
  EXPECT_EQ(create(1).first, ok);

  limit({{"user", "ann"}, {"client-id", std::nullopt}}, 1);
  call_as("ann", "app");
  EXPECT_EQ(create(12).first, ok);
  call_as("ann", "other");
  EXPECT_EQ(create(1).first, ok);
}

}  // namespace
}  // namespace keelson::controller
