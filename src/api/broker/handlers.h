#pragma once

// Each of these answers its exchange, at once or later.

#include "api/broker/exchange.h"
#include "protocol/cluster_messages.h"
#include "protocol/config_messages.h"
#include "protocol/discovery_messages.h"
#include "protocol/group_messages.h"
#include "protocol/log_messages.h"
#include "protocol/quorum_messages.h"

namespace keelson::api {

// produce.cpp
void serve(BrokerExchange exchange, ProduceRequest request);
void serve(BrokerExchange exchange, InitProducerIdRequest request);

// fetch.cpp
void serve(BrokerExchange exchange, FetchRequest request);

// delete_records.cpp
void serve(BrokerExchange exchange, DeleteRecordsRequest request);

// logs.cpp
void serve(BrokerExchange exchange, ListOffsetsRequest request);
void serve(BrokerExchange exchange, OffsetForLeaderEpochRequest request);
void serve(BrokerExchange exchange, DescribeLogDirsRequest request);
void serve(BrokerExchange exchange, DescribeProducersRequest request);

// topics.cpp
void serve(BrokerExchange exchange, MetadataRequest request);
void serve(BrokerExchange exchange, DescribeTopicPartitionsRequest request);
void serve(BrokerExchange exchange, DescribeClusterRequest request);

// configs.cpp
void serve(BrokerExchange exchange, AlterConfigsRequest request);
void serve(BrokerExchange exchange, IncrementalAlterConfigsRequest request);
void serve(BrokerExchange exchange, DescribeConfigsRequest request);
void serve(BrokerExchange exchange, ListConfigResourcesRequest request);

// groups.cpp
void serve(BrokerExchange exchange, FindCoordinatorRequest request);
void serve(BrokerExchange exchange, JoinGroupRequest request);
void serve(BrokerExchange exchange, SyncGroupRequest request);
void serve(BrokerExchange exchange, HeartbeatRequest request);
void serve(BrokerExchange exchange, LeaveGroupRequest request);
void serve(BrokerExchange exchange, DescribeGroupsRequest request);
void serve(BrokerExchange exchange, ListGroupsRequest request);
void serve(BrokerExchange exchange, DeleteGroupsRequest request);

// group_offsets.cpp
void serve(BrokerExchange exchange, OffsetCommitRequest request);
void serve(BrokerExchange exchange, OffsetFetchRequest request);
void serve(BrokerExchange exchange, OffsetDeleteRequest request);

}  // namespace keelson::api
