"""Runs any mix of Keelson and Kafka as real processes on loopback, for tests and benchmarks."""
