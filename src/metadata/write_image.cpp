#include "metadata/write_image.h"

#include "protocol/features.h"

namespace keelson::metadata {
namespace {

using Emit = absl::FunctionRef<void(const MetadataRecord&)>;

void write_features(const Features& features, Emit emit) {
  if (features.metadata_version) {
    emit(FeatureLevelRecord{std::string(feature::metadata_version),
                            level_of(*features.metadata_version)});
  }
  for (const auto& [name, level] : *features.levels) emit(FeatureLevelRecord{name, level});
}

void write_topics(const Topics& topics, Emit emit) {
  MetadataRecord reused;
  auto& record = reused.emplace<PartitionRecord>();
  for (const auto& [id, topic] : topics) {
    emit(TopicRecord{topic.name, id});
    record.topic_id = id;
    topic.partitions.for_each([&](std::int32_t index, const Partition& partition) {
      record.partition_id = index;
      partition.to_record(record);
      emit(reused);
    });
  }
}

void write_configs(const Image& image, Emit emit) {
  for (const auto& [resource, values] : image.configs) {
    for (const auto& [key, value] : values) {
      emit(ConfigRecord{static_cast<std::int8_t>(resource.type), resource.name, key, value});
    }
  }
}

void write_client_quotas(const Image& image, Emit emit) {
  for (const auto& [entity, values] : image.client_quotas) {
    const std::vector<QuotaEntityPart> parts = entity.to_parts();
    for (const auto& [key, value] : values) emit(ClientQuotaRecord{parts, key, value});
  }
}

void write_security(const Image& image, Emit emit) {
  for (const auto& [id, acl] : image.acls) emit(acl.to_record(id));
  for (const auto& [key, credential] : image.scram_credentials) emit(credential);
  for (const auto& [id, token] : image.delegation_tokens) emit(token);
}

}  // namespace

void write_image(const Image& image, Emit emit) {
  write_features(image.features, emit);
  for (const auto& [id, broker] : image.brokers) {
    emit(static_cast<const RegisterBrokerRecord&>(broker));
  }
  for (const auto& [id, controller] : image.controllers) emit(controller);
  write_topics(image.topics, emit);
  write_configs(image, emit);
  write_client_quotas(image, emit);
  if (image.next_producer_id) {
    emit(ProducerIdsRecord{NodeId(-1), BrokerEpoch(-1), *image.next_producer_id});
  }
  write_security(image, emit);
}

}  // namespace keelson::metadata
