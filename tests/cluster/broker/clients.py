"""Four real clients behind one interface, with their defaults but for where a new group starts."""

import confluent_kafka
import kafka

from tests.cluster.harness.programs import run
from tests.cluster.harness.waiting import DEADLINE


def lines(values):
    return "".join(f"{value}\n" for value in values)


def numbered(start, end):
    return [f"message-{number}" for number in range(start, end)]


class Client:
    """consume() joins the group, reads that many, commits as it does by default, and leaves."""

    def __init__(self, bootstrap, agent):
        self.bootstrap = bootstrap
        self.agent = agent


class Kcat(Client):
    def produce(self, topic, values, codec="none"):
        run("kcat", "-b", self.bootstrap, "-Pt", topic, "-z", codec, stdin=lines(values)).checked()

    def consume(self, topic, group, count):
        flags = ["-G", group, "-X", "auto.offset.reset=earliest", "-c", count]
        return run("kcat", "-b", self.bootstrap, *flags, topic).checked().splitlines()


class JavaConsole(Client):
    def produce(self, topic, values, codec="none"):
        flags = ["--bootstrap-server", self.bootstrap, "--topic", topic]
        flags += ["--compression-codec", codec]
        self.agent.tool("console-producer", *flags, stdin=lines(values)).checked()

    def consume(self, topic, group, count):
        flags = ["--bootstrap-server", self.bootstrap, "--topic", topic, "--group", group]
        flags += ["--from-beginning", "--max-messages", count, "--timeout-ms", 30_000]
        return self.agent.tool("console-consumer", *flags).checked().splitlines()


class Confluent(Client):
    def produce(self, topic, values, codec="none"):
        settings = {"bootstrap.servers": self.bootstrap, "compression.type": codec}
        producer = confluent_kafka.Producer(settings)
        errors = []
        for value in values:
            producer.produce(topic, value, on_delivery=lambda error, _: errors.append(error))
        producer.flush(DEADLINE)
        assert errors == [None] * len(values)

    def consumer(self, group, settings=None):
        common = {"bootstrap.servers": self.bootstrap, "auto.offset.reset": "earliest"}
        return confluent_kafka.Consumer(common | {"group.id": group} | (settings or {}))

    def consume(self, topic, group, count):
        with self.consumer(group) as consumer:
            consumer.subscribe([topic])
            return [message.value().decode() for message in consumer.consume(count, 30)]


class KafkaPython(Client):
    def produce(self, topic, values, codec="none"):
        producer = kafka.KafkaProducer(
            bootstrap_servers=self.bootstrap.split(","),
            compression_type=None if codec == "none" else codec,
        )
        for sent in [producer.send(topic, value.encode()) for value in values]:
            sent.get(DEADLINE)
        producer.close()

    def consume(self, topic, group, count):
        consumer = kafka.KafkaConsumer(
            topic,
            bootstrap_servers=self.bootstrap.split(","),
            group_id=group,
            auto_offset_reset="earliest",
            consumer_timeout_ms=30_000,
        )
        values = [next(consumer).value.decode() for _ in range(count)]
        consumer.close()
        return values
