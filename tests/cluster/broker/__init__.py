"""Keelson's own broker, against real clients and beside Kafka's."""
