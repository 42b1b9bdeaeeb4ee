"""The same generated files go to Kafka's parser of settings and to `check-config`."""
