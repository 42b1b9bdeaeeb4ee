"""Requests that were meant for another cluster, whose address a controller has taken over."""

from tests.cluster.harness.waiting import wait_for

STALE_BROKER_EPOCH = 77


def test_a_heartbeat_with_a_high_epoch_does_not_stop_the_no_op_records(make_quorum):
    cluster = make_quorum(1, settings={"metadata.max.idle.interval.ms": 50})
    cluster.start()
    for lead in (100, 1_000_000):
        end = cluster.quorum()["high_watermark"]
        stray = {"broker_id": 7, "broker_epoch": end + lead}
        assert cluster.leader().ask("BrokerHeartbeat", stray)["error_code"] == STALE_BROKER_EPOCH
    end = cluster.quorum()["high_watermark"]
    wait_for("more no-op records", lambda: cluster.quorum()["high_watermark"] > end + 5)
