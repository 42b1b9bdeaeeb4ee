# For `promtool test rules`. Each alert has a job in which it must fire. None may fire in `well`.
rule_files: [../../packaging/prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'kafka_server_raft_metrics_current_epoch{job="well",instance="1"}', values: 5x12 6 7 8x5}
      - {series: 'kafka_server_raft_metrics_current_epoch{job="well",instance="new"}', values: _x14 0 8x4}
      - {series: 'kafka_controller_kafkacontroller_activecontrollercount{job="well"}', values: 1x20}
      - {series: 'kafka_controller_kafkacontroller_offlinepartitionscount{job="well"}', values: 0x20}
      - {series: 'keelson_replica_lag_seconds{job="well",role="observer",replica="4",directory="old"}', values: 0+60x20}
      - {series: 'keelson_replica_lag_seconds{job="well",role="observer",replica="4",directory="new"}', values: 0x20}
      - {series: 'kafka_server_raft_metrics_current_epoch{job="flapping"}', values: 1+1x20}
      - {series: 'kafka_controller_kafkacontroller_activecontrollercount{job="leaderless"}', values: 1x5 0x15}
      - {series: 'kafka_controller_kafkacontroller_activecontrollercount{job="silent"}', values: 1x5 stale}
      - {series: 'kafka_controller_kafkacontroller_offlinepartitionscount{job="offline"}', values: 2x20}
      - {series: 'kafka_controller_kafkacontroller_fencedbrokercount{job="fenced"}', values: 1x20}
      - {series: 'keelson_replica_lag_seconds{job="voter",role="voter",replica="2"}', values: 0+60x20}
      - {series: 'keelson_replica_lag_seconds{job="broker",role="observer",replica="4"}', values: 0+60x20}
      - {series: 'kafka_server_snapshotemitter_latestsnapshotgeneratedagems{job="stale"}', values: 11000000x20}
    promql_expr_test:
      - expr: count by (job, alertname) (ALERTS{alertstate="firing"})
        eval_time: 18m
        exp_samples:
          - {labels: '{job="flapping",alertname="KeelsonLeaderFlapping"}', value: 1}
          - {labels: '{job="leaderless",alertname="KeelsonNoActiveController"}', value: 1}
          - {labels: '{job="silent",alertname="KeelsonNoActiveController"}', value: 1}
          - {labels: '{job="offline",alertname="KeelsonOfflinePartitions"}', value: 1}
          - {labels: '{job="fenced",alertname="KeelsonBrokerFenced"}', value: 1}
          - {labels: '{job="voter",alertname="KeelsonVoterLagging"}', value: 1}
          - {labels: '{job="broker",alertname="KeelsonBrokerLagging"}', value: 1}
          - {labels: '{job="stale",alertname="KeelsonSnapshotStale"}', value: 1}
