# One of several learners that share no model. Each reads its own tickets.SHARD.TENANT, keeps a
# model for each tenant, and writes to sorted.SHARD.TENANT. Run one process for each shard.
#   SHARD=eu METRICS_PORT=9464 benthos-topics run config/nats_shard.yaml
http:
  enabled: false

metrics:
  prometheus:
    address: "127.0.0.1:${METRICS_PORT:9464}"

input:
  nats_jetstream:
    urls: &urls ["${NATS_URLS:nats://127.0.0.1:4222}"]
    stream: TICKETS
    subject: tickets.${SHARD:eu}.*
    durable: shard-${SHARD:eu}
    create_stream:
      subjects: [tickets.>]
      replicas: ${REPLICAS:1}
      max_age: 168h

pipeline:
  threads: 1
  processors:
    - mutation: meta tenant = @nats_subject.split(".").index(2)
    - topic_graph:
        name: shard-${SHARD:eu}
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        partition: "@tenant"

output:
  fallback:
    # A ticket that could not be tagged has the header benthos_error.
    - nats_jetstream:
        urls: *urls
        subject: sorted.${SHARD:eu}.${! @tenant }
        stream: SORTED
        create_stream:
          subjects: [sorted.>]
          replicas: ${REPLICAS:1}
          max_age: 168h
    # A ticket that its tags make too large for the server goes to a file. Any other comes again.
    - switch:
        cases:
          - check: '@fallback_error.contains("maximum payload")'
            output:
              file:
                path: unsent.jsonl
                codec: lines
          - output:
              reject: ${! @fallback_error }
