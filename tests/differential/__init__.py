"""The same random requests go to Kafka's controller and to ours, which must agree."""
