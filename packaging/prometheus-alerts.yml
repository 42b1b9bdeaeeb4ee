# Alerts for Keelson, the most urgent first. Each cluster needs a scrape job of its own.
groups:
  - name: keelson
    rules:
      # The counts of a node start again when it does, so this goes by the epoch. A rolling restart
      # of three voters causes no more than three elections.
      - alert: KeelsonLeaderFlapping
        expr: |
          max by (job) (kafka_server_raft_metrics_current_epoch)
            - min_over_time(max by (job) (kafka_server_raft_metrics_current_epoch > 0)[10m:]) >= 4
        labels: {severity: critical, priority: P1}
        annotations:
          summary: "{{ $labels.job }} has had {{ $value }} elections in ten minutes"
          description: >-
            Each election is a line in the controllers' logs, with its cause. Look for crashes, a
            slow disk, a starved CPU or a lossy network.

      # The second half is for when no controller answers at all.
      - alert: KeelsonNoActiveController
        expr: |
          sum by (job) (kafka_controller_kafkacontroller_activecontrollercount) < 1
            or count by (job) (last_over_time(kafka_controller_kafkacontroller_activecontrollercount[1d])) * 0
              unless count by (job) (kafka_controller_kafkacontroller_activecontrollercount)
        for: 30s
        labels: {severity: critical, priority: P2}
        annotations:
          summary: "{{ $labels.job }} has no active controller"
          description: >-
            Brokers go on serving, but a partition that loses its leader gets no other. Run
            `keelson status`, and start the voters that are down.

      - alert: KeelsonOfflinePartitions
        expr: max by (job) (kafka_controller_kafkacontroller_offlinepartitionscount) > 0
        for: 1m
        labels: {severity: critical, priority: P2}
        annotations:
          summary: "{{ $value }} partitions of {{ $labels.job }} have no leader"
          description: Start their brokers. `keelson topics --describe --unavailable-partitions` lists them.

      - alert: KeelsonVoterLagging
        expr: max by (job, replica) (keelson_replica_lag_seconds{role="voter"}) > 10
        for: 1m
        labels: {severity: warning, priority: P3}
        annotations:
          summary: "Voter {{ $labels.replica }} of {{ $labels.job }} is down or behind"
          description: The quorum can take one failure fewer. Run `keelson status`.

      # The leader goes on listing the old disk of a broker that has a new one.
      - alert: KeelsonBrokerLagging
        expr: min by (job, replica) (keelson_replica_lag_seconds{role="observer"}) > 30
        for: 1m
        labels: {severity: warning, priority: P3}
        annotations:
          summary: "Broker {{ $labels.replica }} of {{ $labels.job }} is not following the metadata"
          description: It may be sending clients to leaders that are gone. Check its log.

      - alert: KeelsonBrokerFenced
        expr: max by (job) (kafka_controller_kafkacontroller_fencedbrokercount) > 0
        for: 10m
        labels: {severity: warning, priority: P3}
        annotations:
          summary: "{{ $value }} brokers of {{ $labels.job }} are fenced"
          description: Start them, or unregister those that are gone for good.

      # Three times the default of metadata.log.max.snapshot.interval.ms.
      - alert: KeelsonSnapshotStale
        expr: kafka_server_snapshotemitter_latestsnapshotgeneratedagems > 3 * 3600 * 1000
        for: 5m
        labels: {severity: warning, priority: P4}
        annotations:
          summary: "{{ $labels.instance }} has written no snapshot for three hours"
          description: Its log cannot be trimmed, and its next start will be slow. Check its disk.
