#include "config/broker_keys.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>

#include "base/text.h"
#include "config/values.h"

namespace keelson::config {
namespace {

using enum ValueType;

struct Row {
  std::string_view name;
  ValueType type;
  const char* default_value = nullptr;
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
};

// These can change while a node runs.
constexpr auto dynamic_rows = std::to_array<Row>({
    {"background.threads", int32, "10", 1},
    {"compression.gzip.level", int32, "-1"},
    {"compression.lz4.level", int32, "9", 1, 17},
    {"compression.type", string, "producer"},
    {"compression.zstd.level", int32, "3", -131072, 22},
    {"config.providers", list, ""},
    {"cordoned.log.dirs", list, ""},
    {"errors.deadletterqueue.auto.create.topics.enable", boolean, "false"},
    {"errors.deadletterqueue.topic.name.prefix", string, "dlq."},
    {"follower.fetch.last.tiered.offset.enable", boolean, "false"},
    {"group.consumer.assignment.interval.ms", int32, "1000", 0},
    {"group.coordinator.cached.buffer.max.bytes", int32, "1048588", 524288},
    {"group.share.assignment.interval.ms", int32, "1000", 0},
    {"group.streams.assignment.interval.ms", int32, "1000", 0},
    {"listener.security.protocol.map", string,
     "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT"},
    {"listeners", list, "PLAINTEXT://:9092"},
    {"log.cleaner.backoff.ms", int64, "15000", 0},
    {"log.cleaner.dedupe.buffer.size", int64, "134217728"},
    {"log.cleaner.delete.retention.ms", int64, "86400000", 0},
    {"log.cleaner.io.buffer.load.factor", float64, "0.9"},
    {"log.cleaner.io.buffer.size", int32, "524288", 0},
    {"log.cleaner.io.max.bytes.per.second", float64, "1.7976931348623157E308"},
    {"log.cleaner.max.compaction.lag.ms", int64, "9223372036854775807", 1},
    {"log.cleaner.min.cleanable.ratio", float64, "0.5", 0, 1},
    {"log.cleaner.min.compaction.lag.ms", int64, "0", 0},
    {"log.cleaner.threads", int32, "1", 1},
    {"log.cleanup.policy", list, "delete"},
    {"log.flush.interval.messages", int64, "9223372036854775807", 1},
    {"log.flush.interval.ms", int64},
    {"log.index.interval.bytes", int32, "4096", 0},
    {"log.index.size.max.bytes", int32, "10485760", 4},
    {"log.local.retention.bytes", int64, "-2", -2},
    {"log.local.retention.ms", int64, "-2", -2},
    {"log.message.timestamp.after.max.ms", int64, "3600000", 0},
    {"log.message.timestamp.before.max.ms", int64, "9223372036854775807", 0},
    {"log.message.timestamp.type", string, "CreateTime"},
    {"log.preallocate", boolean, "false"},
    {"log.remote.copy.lag.bytes", int64, "-1", -1},
    {"log.remote.copy.lag.ms", int64, "0", -1},
    {"log.retention.bytes", int64, "-1"},
    {"log.retention.ms", int64},
    {"log.roll.jitter.ms", int64},
    {"log.roll.ms", int64},
    {"log.segment.bytes", int32, "1073741824", 1048576},
    {"log.segment.delete.delay.ms", int64, "60000", 0},
    {"max.connection.creation.rate", int32, "2147483647", 0},
    {"max.connections", int32, "2147483647", 0},
    {"max.connections.per.ip", int32, "2147483647", 0},
    {"max.connections.per.ip.overrides", string, ""},
    {"max.decompressed.message.bytes", int32, "2147483639", 1, 2147483639},
    {"message.max.bytes", int32, "1048588", 0},
    {"metric.reporters", list, "org.apache.kafka.common.metrics.JmxReporter"},
    {"min.insync.replicas", int32, "1", 1},
    {"num.io.threads", int32, "8", 1},
    {"num.network.threads", int32, "3", 1},
    {"num.recovery.threads.per.data.dir", int32, "2", 1},
    {"num.replica.fetchers", int32, "1", 1},
    {"principal.builder.class", class_name,
     "org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder"},
    {"producer.id.expiration.ms", int32, "86400000", 1},
    {"remote.fetch.max.wait.ms", int32, "500", 1},
    {"remote.list.offsets.request.timeout.ms", int64, "30000", 1},
    {"remote.log.index.file.cache.total.size.bytes", int64, "1073741824", 1},
    {"remote.log.manager.copier.thread.pool.size", int32, "10", 1},
    {"remote.log.manager.copy.max.bytes.per.second", int64, "9223372036854775807", 1},
    {"remote.log.manager.expiration.thread.pool.size", int32, "10", 1},
    {"remote.log.manager.fetch.max.bytes.per.second", int64, "9223372036854775807", 1},
    {"remote.log.manager.follower.thread.pool.size", int32, "2", 1},
    {"remote.log.reader.threads", int32, "10", 1},
    {"sasl.enabled.mechanisms", list, "GSSAPI"},
    {"sasl.jaas.config", password},
    {"sasl.kerberos.kinit.cmd", string, "/usr/bin/kinit"},
    {"sasl.kerberos.min.time.before.relogin", int64, "60000"},
    {"sasl.kerberos.principal.to.local.rules", list, "DEFAULT"},
    {"sasl.kerberos.service.name", string},
    {"sasl.kerberos.ticket.renew.jitter", float64, "0.05"},
    {"sasl.kerberos.ticket.renew.window.factor", float64, "0.8"},
    {"sasl.login.refresh.buffer.seconds", int16, "300"},
    {"sasl.login.refresh.min.period.seconds", int16, "60"},
    {"sasl.login.refresh.window.factor", float64, "0.8"},
    {"sasl.login.refresh.window.jitter", float64, "0.05"},
    {"sasl.mechanism.inter.broker.protocol", string, "GSSAPI"},
    {"share.coordinator.cached.buffer.max.bytes", int32, "1048588", 524288},
    {"ssl.cipher.suites", list, ""},
    {"ssl.client.auth", string, "none"},
    {"ssl.enabled.protocols", list, "TLSv1.2,TLSv1.3"},
    {"ssl.endpoint.identification.algorithm", string, "https"},
    {"ssl.engine.factory.class", class_name},
    {"ssl.key.password", password},
    {"ssl.keymanager.algorithm", string, "SunX509"},
    {"ssl.keystore.certificate.chain", password},
    {"ssl.keystore.key", password},
    {"ssl.keystore.location", string},
    {"ssl.keystore.password", password},
    {"ssl.keystore.type", string, "JKS"},
    {"ssl.protocol", string, "TLSv1.3"},
    {"ssl.provider", string},
    {"ssl.secure.random.implementation", string},
    {"ssl.trustmanager.algorithm", string, "PKIX"},
    {"ssl.truststore.certificates", password},
    {"ssl.truststore.location", string},
    {"ssl.truststore.password", password},
    {"ssl.truststore.type", string, "JKS"},
    {"transaction.partition.verification.enable", boolean, "true"},
    {"unclean.leader.election.enable", boolean, "false"},
});

// So can these, which are described only where they are set.
constexpr auto hidden_dynamic_rows = std::to_array<Row>({
    {"follower.replication.throttled.rate", int64, "9223372036854775807"},
    {"group.consumer.assignor.offload.enable", boolean, "true"},
    {"group.share.assignor.offload.enable", boolean, "true"},
    {"group.streams.assignor.offload.enable", boolean, "true"},
    {"leader.replication.throttled.rate", int64, "9223372036854775807"},
    {"replica.alter.log.dirs.io.max.bytes.per.second", int64, "9223372036854775807"},
});

// These are read from the file alone.
constexpr auto static_rows = std::to_array<Row>({
    {"add.partitions.to.txn.retry.backoff.max.ms", int32, "100", 0},
    {"add.partitions.to.txn.retry.backoff.ms", int32, "20", 1},
    {"advertised.listeners", list},
    {"alter.config.policy.class.name", class_name},
    {"alter.log.dirs.replication.quota.window.num", int32, "11", 1},
    {"alter.log.dirs.replication.quota.window.size.seconds", int32, "1", 1},
    {"authorizer.class.name", string, ""},
    {"auto.create.topics.enable", boolean, "true"},
    {"auto.leader.rebalance.enable", boolean, "true"},
    {"broker.heartbeat.interval.ms", int32, "2000"},
    {"broker.id", int32, "-1"},
    {"broker.rack", string},
    {"broker.session.timeout.ms", int32, "9000"},
    {"client.quota.callback.class", class_name},
    {"connection.failed.authentication.delay.ms", int32, "100", 0},
    {"connections.max.idle.ms", int64, "600000"},
    {"connections.max.reauth.ms", int64, "0"},
    {"controlled.shutdown.enable", boolean, "true"},
    {"controller.listener.names", list},
    {"controller.quorum.append.linger.ms", int32, "0", 0},
    {"controller.quorum.auto.join.enable", boolean, "false"},
    {"controller.quorum.bootstrap.servers", list, ""},
    {"controller.quorum.election.backoff.max.ms", int32, "1000", 0},
    {"controller.quorum.election.timeout.ms", int32, "1000", 0},
    {"controller.quorum.fetch.max.bytes", int32, "1048576", 1},
    {"controller.quorum.fetch.snapshot.max.bytes", int32, "1048576", 1},
    {"controller.quorum.fetch.timeout.ms", int32, "2000", 0},
    {"controller.quorum.request.timeout.ms", int32, "2000", 0},
    {"controller.quorum.retry.backoff.ms", int32, "20", 0},
    {"controller.quorum.voters", list, ""},
    {"controller.quota.window.num", int32, "11", 1},
    {"controller.quota.window.size.seconds", int32, "1", 1},
    {"controller.socket.timeout.ms", int32, "30000"},
    {"create.topic.policy.class.name", class_name},
    {"default.replication.factor", int32, "1"},
    {"delegation.token.expiry.check.interval.ms", int64, "3600000", 1},
    {"delegation.token.expiry.time.ms", int64, "86400000", 1},
    {"delegation.token.max.lifetime.ms", int64, "604800000", 1},
    {"delegation.token.secret.key", password},
    {"delete.records.purgatory.purge.interval.requests", int32, "1"},
    {"delete.topic.enable", boolean, "true"},
    {"early.start.listeners", list},
    {"fetch.max.bytes", int32, "57671680", 1024},
    {"fetch.purgatory.purge.interval.requests", int32, "1000"},
    {"group.consumer.assignors", list, "uniform,range"},
    {"group.consumer.heartbeat.interval.ms", int32, "5000", 1},
    {"group.consumer.max.assignment.interval.ms", int32, "15000", 0},
    {"group.consumer.max.heartbeat.interval.ms", int32, "15000", 1},
    {"group.consumer.max.session.timeout.ms", int32, "60000", 1},
    {"group.consumer.max.size", int32, "2147483647", 1},
    {"group.consumer.migration.policy", string, "bidirectional"},
    {"group.consumer.min.assignment.interval.ms", int32, "0", 0},
    {"group.consumer.min.heartbeat.interval.ms", int32, "5000", 1},
    {"group.consumer.min.session.timeout.ms", int32, "45000", 1},
    {"group.consumer.session.timeout.ms", int32, "45000", 1},
    {"group.coordinator.append.linger.ms", int32, "-1", -1},
    {"group.coordinator.background.threads", int32, "2", 1},
    {"group.coordinator.rebalance.protocols", list, "classic,consumer,streams"},
    {"group.coordinator.threads", int32, "4", 1},
    {"group.initial.rebalance.delay.ms", int32, "3000"},
    {"group.max.session.timeout.ms", int32, "1800000"},
    {"group.max.size", int32, "2147483647", 1},
    {"group.min.session.timeout.ms", int32, "6000"},
    {"group.share.assignors", list, "simple"},
    {"group.share.delivery.count.limit", int32, "5", 2, 10},
    {"group.share.heartbeat.interval.ms", int32, "5000", 1},
    {"group.share.max.assignment.interval.ms", int32, "15000", 0},
    {"group.share.max.delivery.count.limit", int32, "10", 5, 25},
    {"group.share.max.heartbeat.interval.ms", int32, "15000", 1},
    {"group.share.max.partition.max.record.locks", int32, "4000", 2000, 10000},
    {"group.share.max.record.lock.duration.ms", int32, "60000", 30000, 3600000},
    {"group.share.max.session.timeout.ms", int32, "60000", 1},
    {"group.share.max.share.sessions", int32, "2000", 1},
    {"group.share.max.size", int32, "200", 1, 1000},
    {"group.share.min.assignment.interval.ms", int32, "0", 0},
    {"group.share.min.delivery.count.limit", int32, "2", 2, 5},
    {"group.share.min.heartbeat.interval.ms", int32, "5000", 1},
    {"group.share.min.partition.max.record.locks", int32, "100", 100, 2000},
    {"group.share.min.record.lock.duration.ms", int32, "15000", 1000, 30000},
    {"group.share.min.session.timeout.ms", int32, "45000", 1},
    {"group.share.partition.max.record.locks", int32, "2000", 100, 10000},
    {"group.share.record.lock.duration.ms", int32, "30000", 1000, 3600000},
    {"group.share.session.timeout.ms", int32, "45000", 1},
    {"group.streams.assignors", list, "sticky"},
    {"group.streams.heartbeat.interval.ms", int32, "5000", 1},
    {"group.streams.initial.rebalance.delay.ms", int32, "3000", 0},
    {"group.streams.max.assignment.interval.ms", int32, "15000", 0},
    {"group.streams.max.heartbeat.interval.ms", int32, "15000", 1},
    {"group.streams.max.session.timeout.ms", int32, "60000", 1},
    {"group.streams.max.size", int32, "2147483647", 1},
    {"group.streams.max.standby.replicas", int32, "2", 0},
    {"group.streams.min.assignment.interval.ms", int32, "0", 0},
    {"group.streams.min.heartbeat.interval.ms", int32, "5000", 1},
    {"group.streams.min.session.timeout.ms", int32, "45000", 1},
    {"group.streams.num.standby.replicas", int32, "0", 0},
    {"group.streams.rack.aware.assignment.tags", list, ""},
    {"group.streams.session.timeout.ms", int32, "45000", 1},
    {"group.streams.topology.description.plugin.class", class_name},
    {"initial.broker.registration.timeout.ms", int32, "60000"},
    {"inter.broker.listener.name", string},
    {"kafka.metrics.polling.interval.secs", int32, "10", 1},
    {"kafka.metrics.reporters", list, ""},
    {"keelson.broker.fast.fencing.enable", boolean, "true"},
    {"keelson.http.listener", string, ""},
    {"keelson.quorum.fast.failover.enable", boolean, "true"},
    {"leader.imbalance.check.interval.seconds", int64, "300", 1},
    {"log.cleaner.enable", boolean, "true"},
    {"log.dir", list, "/tmp/kafka-logs"},
    {"log.dir.failure.timeout.ms", int64, "30000", 1},
    {"log.dirs", list},
    {"log.flush.offset.checkpoint.interval.ms", int32, "60000", 0},
    {"log.flush.scheduler.interval.ms", int64, "9223372036854775807"},
    {"log.flush.start.offset.checkpoint.interval.ms", int32, "60000", 0},
    {"log.retention.check.interval.ms", int64, "300000", 1},
    {"log.retention.hours", int32, "168"},
    {"log.retention.minutes", int32},
    {"log.roll.hours", int32, "168", 1},
    {"log.roll.jitter.hours", int32, "0", 0},
    {"max.incremental.fetch.session.cache.slots", int32, "1000", 0},
    {"max.request.partition.size.limit", int32, "2000", 1},
    {"metadata.log.dir", string},
    {"metadata.log.max.record.bytes.between.snapshots", int64, "20971520", 1},
    {"metadata.log.max.snapshot.interval.ms", int64, "3600000", 0},
    {"metadata.log.segment.bytes", int32, "1073741824", 8388608},
    {"metadata.log.segment.ms", int64, "604800000"},
    {"metadata.max.idle.interval.ms", int32, "500", 0},
    {"metadata.max.retention.bytes", int64, "104857600"},
    {"metadata.max.retention.ms", int64, "604800000"},
    {"metrics.num.samples", int32, "2", 1},
    {"metrics.recording.level", string, "INFO"},
    {"metrics.sample.window.ms", int64, "30000", 1},
    {"node.id", int32, nullptr, 0},
    {"num.partitions", int32, "1", 1},
    {"num.replica.alter.log.dirs.threads", int32},
    {"offset.metadata.max.bytes", int32, "4096"},
    {"offsets.commit.timeout.ms", int32, "5000", 1},
    {"offsets.load.buffer.size", int32, "5242880", 1},
    {"offsets.retention.check.interval.ms", int64, "600000", 1},
    {"offsets.retention.minutes", int32, "10080", 1},
    {"offsets.topic.compression.codec", int32, "0", 0, 4},
    {"offsets.topic.num.partitions", int32, "50", 1},
    {"offsets.topic.replication.factor", int16, "3", 1},
    {"offsets.topic.segment.bytes", int32, "104857600", 1},
    {"process.roles", list},
    {"producer.purgatory.purge.interval.requests", int32, "1000"},
    {"queued.max.request.bytes", int64, "-1"},
    {"queued.max.requests", int32, "500", 1},
    {"quota.window.num", int32, "11", 1},
    {"quota.window.size.seconds", int32, "1", 1},
    {"remote.log.manager.copy.quota.window.num", int32, "11", 1},
    {"remote.log.manager.copy.quota.window.size.seconds", int32, "1", 1},
    {"remote.log.manager.fetch.quota.window.num", int32, "11", 1},
    {"remote.log.manager.fetch.quota.window.size.seconds", int32, "1", 1},
    {"remote.log.manager.task.interval.ms", int64, "30000", 1},
    {"remote.log.manager.thread.pool.size", int32, "2", 1},
    {"remote.log.metadata.custom.metadata.max.bytes", int32, "128", 0},
    {"remote.log.metadata.manager.class.name", string,
     "org.apache.kafka.server.log.remote.metadata.storage.TopicBasedRemoteLogMetadataManager"},
    {"remote.log.metadata.manager.class.path", string},
    {"remote.log.metadata.manager.impl.prefix", string, "rlmm.config."},
    {"remote.log.metadata.manager.listener.name", string},
    {"remote.log.reader.max.pending.tasks", int32, "100", 1},
    {"remote.log.storage.manager.class.name", string},
    {"remote.log.storage.manager.class.path", string},
    {"remote.log.storage.manager.impl.prefix", string, "rsm.config."},
    {"remote.log.storage.system.enable", boolean, "false"},
    {"replica.fetch.backoff.ms", int32, "1000", 0},
    {"replica.fetch.max.bytes", int32, "1048576", 0},
    {"replica.fetch.min.bytes", int32, "1"},
    {"replica.fetch.response.max.bytes", int32, "10485760", 0},
    {"replica.fetch.wait.max.ms", int32, "500"},
    {"replica.high.watermark.checkpoint.interval.ms", int64, "5000"},
    {"replica.lag.time.max.ms", int64, "30000"},
    {"replica.selector.class", string},
    {"replica.socket.receive.buffer.bytes", int32, "65536"},
    {"replica.socket.timeout.ms", int32, "30000"},
    {"replication.quota.window.num", int32, "11", 1},
    {"replication.quota.window.size.seconds", int32, "1", 1},
    {"request.timeout.ms", int32, "30000"},
    {"sasl.client.callback.handler.class", class_name},
    {"sasl.login.callback.handler.class", class_name},
    {"sasl.login.class", class_name},
    {"sasl.login.connect.timeout.ms", int32},
    {"sasl.login.read.timeout.ms", int32},
    {"sasl.login.retry.backoff.max.ms", int64, "10000"},
    {"sasl.login.retry.backoff.ms", int64, "100"},
    {"sasl.mechanism.controller.protocol", string, "GSSAPI"},
    {"sasl.oauthbearer.allow.unverified.audience", boolean, "false"},
    {"sasl.oauthbearer.allow.unverified.issuer", boolean, "false"},
    {"sasl.oauthbearer.assertion.algorithm", string, "RS256"},
    {"sasl.oauthbearer.assertion.claim.aud", string},
    {"sasl.oauthbearer.assertion.claim.exp.seconds", int32, "300", 0, 86400},
    {"sasl.oauthbearer.assertion.claim.iss", string},
    {"sasl.oauthbearer.assertion.claim.jti.include", boolean, "false"},
    {"sasl.oauthbearer.assertion.claim.nbf.seconds", int32, "60", 0, 3600},
    {"sasl.oauthbearer.assertion.claim.sub", string},
    {"sasl.oauthbearer.assertion.file", string},
    {"sasl.oauthbearer.assertion.private.key.file", string},
    {"sasl.oauthbearer.assertion.private.key.passphrase", password},
    {"sasl.oauthbearer.assertion.template.file", string},
    {"sasl.oauthbearer.client.credentials.client.id", string},
    {"sasl.oauthbearer.client.credentials.client.secret", password},
    {"sasl.oauthbearer.clock.skew.seconds", int32, "30"},
    {"sasl.oauthbearer.expected.audience", list, ""},
    {"sasl.oauthbearer.expected.issuer", string},
    {"sasl.oauthbearer.jwks.endpoint.refresh.ms", int64, "3600000"},
    {"sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms", int64, "10000"},
    {"sasl.oauthbearer.jwks.endpoint.retry.backoff.ms", int64, "100"},
    {"sasl.oauthbearer.jwks.endpoint.url", string},
    {"sasl.oauthbearer.jwt.retriever.class", class_name,
     "org.apache.kafka.common.security.oauthbearer.DefaultJwtRetriever"},
    {"sasl.oauthbearer.jwt.validator.class", class_name,
     "org.apache.kafka.common.security.oauthbearer.DefaultJwtValidator"},
    {"sasl.oauthbearer.scope", string},
    {"sasl.oauthbearer.scope.claim.name", string, "scope"},
    {"sasl.oauthbearer.sub.claim.name", string, "sub"},
    {"sasl.oauthbearer.token.endpoint.url", string},
    {"sasl.server.callback.handler.class", class_name},
    {"sasl.server.max.receive.size", int32, "524288"},
    {"security.inter.broker.protocol", string, "PLAINTEXT"},
    {"security.providers", string},
    {"share.coordinator.append.linger.ms", int32, "-1", -1},
    {"share.coordinator.load.buffer.size", int32, "5242880", 1},
    {"share.coordinator.snapshot.update.records.per.snapshot", int32, "500", 0, 500},
    {"share.coordinator.state.topic.compression.codec", int32, "0", 0, 4},
    {"share.coordinator.state.topic.min.isr", int16, "2", 1},
    {"share.coordinator.state.topic.num.partitions", int32, "50", 1},
    {"share.coordinator.state.topic.replication.factor", int16, "3", 1},
    {"share.coordinator.state.topic.segment.bytes", int32, "104857600", 1},
    {"share.coordinator.threads", int32, "1", 1},
    {"share.coordinator.write.timeout.ms", int32, "5000", 1},
    {"share.fetch.purgatory.purge.interval.requests", int32, "1000"},
    {"socket.connection.setup.timeout.max.ms", int64, "30000"},
    {"socket.connection.setup.timeout.ms", int64, "10000"},
    {"socket.listen.backlog.size", int32, "50", 1},
    {"socket.receive.buffer.bytes", int32, "102400"},
    {"socket.request.max.bytes", int32, "104857600", 1},
    {"socket.send.buffer.bytes", int32, "102400"},
    {"ssl.allow.dn.changes", boolean, "false"},
    {"ssl.allow.san.changes", boolean, "false"},
    {"ssl.principal.mapping.rules", string, "DEFAULT"},
    {"telemetry.max.bytes", int32, "1048576", 1},
    {"transaction.abort.timed.out.transaction.cleanup.interval.ms", int32, "10000", 1},
    {"transaction.max.timeout.ms", int32, "900000", 1},
    {"transaction.remove.expired.transaction.cleanup.interval.ms", int32, "3600000", 1},
    {"transaction.state.log.load.buffer.size", int32, "5242880", 1},
    {"transaction.state.log.min.isr", int32, "2", 1},
    {"transaction.state.log.num.partitions", int32, "50", 1},
    {"transaction.state.log.replication.factor", int16, "3", 1},
    {"transaction.state.log.segment.bytes", int32, "104857600", 1},
    {"transaction.two.phase.commit.enable", boolean, "false"},
    {"transactional.id.expiration.ms", int32, "604800000", 1},
});

// So are these, which are described only where they are set.
constexpr auto hidden_static_rows = std::to_array<Row>({
    {"controller.performance.always.log.threshold.ms", int64, "2000", 0},
    {"controller.performance.sample.period.ms", int64, "60000", 100},
    {"group.consumer.regex.refresh.interval.ms", int32, "600000", 10000},
    {"group.share.dlq.manager.class.name", string,
     "org.apache.kafka.server.share.dlq.DefaultShareGroupDLQManager"},
    {"group.share.initialize.retry.interval.ms", int32, "30000", 1},
    {"group.share.persister.class.name", string,
     "org.apache.kafka.server.share.persister.DefaultStatePersister"},
    {"group.streams.acceptable.recovery.lag", int64, "10000", 0},
    {"group.streams.max.warmup.replicas", int32, "20", 0},
    {"group.streams.min.task.offset.interval.ms", int32, "15000", 1},
    {"group.streams.num.warmup.replicas", int32, "2", 0},
    {"group.streams.task.offset.interval.ms", int32, "60000", 1},
    {"internal.metadata.delete.delay.millis", int64, "60000"},
    {"internal.metadata.log.segment.bytes", int32},
    {"internal.metadata.max.batch.size.in.bytes", int32, "8388608"},
    {"log.initial.task.delay.ms", int64, "30000", 0},
    {"producer.id.expiration.check.interval.ms", int32, "600000", 1},
    {"remote.log.index.file.cache.ttl.ms", int64, "900000", -1},
    {"remote.log.manager.task.retry.backoff.max.ms", int64, "30000", 1},
    {"remote.log.manager.task.retry.backoff.ms", int64, "500", 1},
    {"remote.log.manager.task.retry.jitter", float64, "0.2", 0},
    {"server.max.startup.time.ms", int64, "9223372036854775807", 0},
    {"share.coordinator.cold.partition.snapshot.interval.ms", int32, "300000", 1},
    {"share.coordinator.state.topic.prune.interval.ms", int32, "300000", 1},
    {"unclean.leader.election.interval.ms", int64, "300000", 1},
    {"unstable.api.versions.enable", boolean, "false"},
    {"unstable.feature.versions.enable", boolean, "false"},
});

// Kafka refuses these if they are set to nothing.
constexpr auto never_empty = std::to_array<std::string_view>(
    {"advertised.listeners", "group.consumer.assignors", "group.share.assignors",
     "group.streams.assignors", "log.dir", "log.dirs", "remote.log.metadata.manager.class.name",
     "remote.log.metadata.manager.impl.prefix", "remote.log.metadata.manager.listener.name",
     "remote.log.storage.manager.class.name", "remote.log.storage.manager.impl.prefix"});

Result<> check_not_empty(std::string_view value) {
  if (value.empty()) return fail("it is empty; remove the line");
  return {};
}

Result<> check_any_case(std::string_view value, std::initializer_list<std::string_view> choices) {
  if (std::ranges::count(choices, to_upper(value)) > 0) return {};
  return fail("{} must be one of {}", quote(value), fmt::join(choices, ", "));
}

// Those of the defaults for topics are in topic_keys.cpp.
void add_choices(Key& key) {
  if (std::ranges::count(never_empty, key.name) > 0) {
    key.extra_check = check_not_empty;
  } else if (key.name == "process.roles") {
    key.choices = {"broker", "controller"};
  } else if (key.name == "security.inter.broker.protocol") {
    key.choices = {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"};
  } else if (key.name == "ssl.client.auth") {
    key.choices = {"required", "requested", "none"};
  } else if (key.name == "group.coordinator.rebalance.protocols") {
    key.choices = {"classic", "consumer", "share", "streams"};
  } else if (key.name == "group.consumer.migration.policy") {
    key.extra_check = [](std::string_view value) {
      return check_any_case(value, {"BIDIRECTIONAL", "UPGRADE", "DOWNGRADE", "DISABLED"});
    };
  } else if (key.name == "sasl.oauthbearer.assertion.algorithm") {
    key.extra_check = [](std::string_view value) {
      return check_any_case(value, {"RS256", "ES256"});
    };
  } else if (key.name == "remote.log.manager.task.retry.jitter") {
    key.extra_check = [](std::string_view value) -> Result<> {
      if (std::strtod(std::string(value).c_str(), nullptr) <= 0.5) return {};
      return fail("{} must be at most 0.5", value);
    };
  }
}

enum class Ranges { without, with };

std::vector<Key> make_broker_keys(Ranges ranges) {
  std::vector<Key> keys;
  const auto add = [&](std::span<const Row> rows, const Key& like) {
    for (const auto& [name, type, default_value, low, high] : rows) {
      Key& key = keys.emplace_back(like);
      key.name = name;
      key.type = type;
      if (default_value != nullptr) key.default_value = default_value;
      if (ranges == Ranges::without) continue;
      key.low = low;
      key.high = high;
      add_choices(key);
    }
  };
  add(dynamic_rows, {});
  add(hidden_dynamic_rows, {.internal = true});
  add(static_rows, {.read_only = true});
  add(hidden_static_rows, {.internal = true, .read_only = true});
  return keys;
}

}  // namespace

const KeyTable& broker_keys() {
  static const KeyTable table(make_broker_keys(Ranges::without));
  return table;
}

const KeyTable& broker_keys_with_ranges() {
  static const KeyTable table(make_broker_keys(Ranges::with));
  return table;
}

const Key* find_broker_key(std::string_view name) {
  if (name.starts_with(listener_prefix)) {
    name.remove_prefix(name.find('.', listener_prefix.size()) + 1);
  }
  return broker_keys().find(name);
}

std::optional<std::string> static_value(const Properties& file, const Key& key) {
  if (const auto text = file.get(key.name)) {
    if (auto value = key.parse(without_comment(*text))) return *std::move(value);
  }
  return std::optional<std::string>(key.default_value);
}

std::int64_t static_number(const Properties& file, const Key& key) {
  return parse_integer<std::int64_t>(static_value(file, key).value()).value();
}

}  // namespace keelson::config
