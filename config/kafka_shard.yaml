# One of several learners that share no model. Each reads its own partitions of "tickets", keeps a
# model for each record key (the tenant), and writes to "tagged". Both topics must exist.
#   SHARD=a PARTITIONS=0,1 METRICS_PORT=9464 benthos-topics run config/kafka_shard.yaml
http:
  enabled: false

metrics:
  prometheus:
    address: "127.0.0.1:${METRICS_PORT:9464}"

input:
  kafka:
    addresses: &addresses ["${KAFKA_ADDRESS:127.0.0.1:9092}"]
    topics: [tickets]
    consumer_group: shards
    # Fixed, because a rebalance would move a partition away from its models.
    partitions: [${PARTITIONS:0}]

pipeline:
  threads: 1
  processors:
    - topic_graph:
        name: shard-${SHARD:a}
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        partition: "@kafka_key"

output:
  fallback:
    # A ticket that could not be tagged has the header benthos_error.
    - kafka:
        addresses: *addresses
        topic: tagged
    # What the brokers refuse, such as a ticket that its tags make too large.
    - file:
        path: unsent.jsonl
        codec: lines
