"""Our commands that look at a cluster, or stand in for Kafka's scripts."""
