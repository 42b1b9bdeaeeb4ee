#include "config/broker_keys.h"

#include "config/topic_keys.h"

namespace keelson::config {
namespace {

using enum ValueType;

std::vector<Key> own_keys() {
  return {
      {"background.threads", int32},
      {"config.providers", list, ""},
      {"cordoned.log.dirs", list, ""},
      {"errors.deadletterqueue.auto.create.topics.enable", boolean},
      {"errors.deadletterqueue.topic.name.prefix", string},
      {"follower.fetch.last.tiered.offset.enable", boolean},
      {"follower.replication.throttled.rate", int64},
      {"group.consumer.assignment.interval.ms", int32},
      {"group.consumer.assignor.offload.enable", boolean},
      {"group.coordinator.cached.buffer.max.bytes", int32},
      {"group.share.assignment.interval.ms", int32},
      {"group.share.assignor.offload.enable", boolean},
      {"group.streams.assignment.interval.ms", int32},
      {"group.streams.assignor.offload.enable", boolean},
      {"leader.replication.throttled.rate", int64},
      {"listener.security.protocol.map", string},
      {"listeners", list, "PLAINTEXT://:9092"},
      {"log.cleaner.backoff.ms", int64},
      {"log.cleaner.dedupe.buffer.size", int64},
      {"log.cleaner.io.buffer.load.factor", float64},
      {"log.cleaner.io.buffer.size", int32},
      {"log.cleaner.io.max.bytes.per.second", float64},
      {"log.cleaner.threads", int32},
      {"max.connection.creation.rate", int32},
      {"max.connections", int32},
      {"max.connections.per.ip", int32},
      {"max.connections.per.ip.overrides", string},
      {"metric.reporters", list, "org.apache.kafka.common.metrics.JmxReporter"},
      {"num.io.threads", int32},
      {"num.network.threads", int32},
      {"num.recovery.threads.per.data.dir", int32},
      {"num.replica.fetchers", int32},
      {"principal.builder.class", class_name},
      {"producer.id.expiration.ms", int32},
      {"remote.fetch.max.wait.ms", int32},
      {"remote.list.offsets.request.timeout.ms", int64},
      {"remote.log.index.file.cache.total.size.bytes", int64},
      {"remote.log.manager.copier.thread.pool.size", int32},
      {"remote.log.manager.copy.max.bytes.per.second", int64},
      {"remote.log.manager.expiration.thread.pool.size", int32},
      {"remote.log.manager.fetch.max.bytes.per.second", int64},
      {"remote.log.manager.follower.thread.pool.size", int32},
      {"remote.log.reader.threads", int32},
      {"replica.alter.log.dirs.io.max.bytes.per.second", int64},
      {"sasl.enabled.mechanisms", list, "GSSAPI"},
      {"sasl.jaas.config", password},
      {"sasl.kerberos.kinit.cmd", string},
      {"sasl.kerberos.min.time.before.relogin", int64},
      {"sasl.kerberos.principal.to.local.rules", list, "DEFAULT"},
      {"sasl.kerberos.service.name", string},
      {"sasl.kerberos.ticket.renew.jitter", float64},
      {"sasl.kerberos.ticket.renew.window.factor", float64},
      {"sasl.login.refresh.buffer.seconds", int16},
      {"sasl.login.refresh.min.period.seconds", int16},
      {"sasl.login.refresh.window.factor", float64},
      {"sasl.login.refresh.window.jitter", float64},
      {"sasl.mechanism.inter.broker.protocol", string},
      {"share.coordinator.cached.buffer.max.bytes", int32},
      {"ssl.cipher.suites", list, ""},
      {"ssl.client.auth", string},
      {"ssl.enabled.protocols", list, "TLSv1.2,TLSv1.3"},
      {"ssl.endpoint.identification.algorithm", string},
      {"ssl.engine.factory.class", class_name},
      {"ssl.key.password", password},
      {"ssl.keymanager.algorithm", string},
      {"ssl.keystore.certificate.chain", password},
      {"ssl.keystore.key", password},
      {"ssl.keystore.location", string},
      {"ssl.keystore.password", password},
      {"ssl.keystore.type", string},
      {"ssl.protocol", string},
      {"ssl.provider", string},
      {"ssl.secure.random.implementation", string},
      {"ssl.trustmanager.algorithm", string},
      {"ssl.truststore.certificates", password},
      {"ssl.truststore.location", string},
      {"ssl.truststore.password", password},
      {"ssl.truststore.type", string},
      {"transaction.partition.verification.enable", boolean},
  };
}

std::vector<Key> make_keys() {
  std::vector<Key> keys = own_keys();
  for (const Key& key : topic_keys().keys()) {
    for (const Synonym& synonym : key.synonyms) {
      // Hours and minutes are ints.
      keys.push_back({synonym.name, synonym.unit == 1 ? key.type : int32,
                      key.type == list ? key.default_value : std::nullopt});
    }
  }
  return keys;
}

}  // namespace

const KeyTable& broker_keys() {
  static const KeyTable table(make_keys());
  return table;
}

const Key* find_broker_key(std::string_view name) {
  constexpr std::string_view prefix = "listener.name.";
  if (name.starts_with(prefix)) name.remove_prefix(name.find('.', prefix.size()) + 1);
  return broker_keys().find(name);
}

}  // namespace keelson::config
