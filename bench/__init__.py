"""Measures Keelson beside Kafka. Each measurement is a module with a `measure` function."""
