"""Measures Keelson beside Kafka. Each measurement is a function from a Setup to Figures."""
