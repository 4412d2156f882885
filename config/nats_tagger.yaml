# One of any number of taggers. Tags tickets.> with the model that config/nats_learner.yaml
# publishes, writes each ticket to tagged.ROUTE, and sends the learner what it needs.
#   METRICS_PORT=9465 benthos-topics run config/nats_tagger.yaml
http:
  enabled: false

metrics:
  prometheus:
    address: "127.0.0.1:${METRICS_PORT:9465}"

input:
  nats_jetstream:
    urls: &urls ["${NATS_URLS:nats://127.0.0.1:4222}"]
    stream: TICKETS
    durable: taggers
    ack_wait: ${ACK_WAIT:30s}
    create_stream:
      subjects: [tickets.>]
      replicas: ${REPLICAS:1}
      max_age: 168h

pipeline:
  threads: 1
  processors:
    - topic_graph:
        name: shared
        fields: [subject, body]
        id: ticket_id
        follow:
          cache: models
          interval: ${INTERVAL:500ms}
    # The learner gets every ticket of a young topic or of none. Of an older topic it gets one in
    # n, which counts for n, and n rises to SAMPLE. The draw is a hash, so a redelivery repeats it.
    - mutation: |
        let n = [1 + (@topic_learned.or(0) / 20).floor(), ${SAMPLE:10}].min()
        let draw = @delivery_id.hash("xxhash64").slice(-6).number() / 1000000
        meta sample_weight = if $draw * $n < 1 { $n } else { deleted() }

output:
  fallback:
    - switch:
        cases:
          - check: errored()
            output:
              nats_jetstream:
                urls: *urls
                subject: rejected.tagger
                stream: REJECTED
                create_stream:
                  subjects: [rejected.*]
                  replicas: ${REPLICAS:1}
                  max_age: 168h
          - check: "@sample_weight != null"
            continue: true
            output:
              processors:
                # The learner's own delivery_id would differ between two copies of one ticket.
                - mutation: meta first_delivery_id = @delivery_id
              nats_jetstream:
                urls: *urls
                subject: learn.sample
                metadata:
                  exclude_prefixes: [topic_]
                stream: LEARN
                create_stream:
                  subjects: [learn.*]
                  replicas: ${REPLICAS:1}
                  max_age: 168h
          - output:
              nats_jetstream:
                urls: *urls
                subject: tagged.${! @topic_route.or("none") }
                metadata:
                  exclude_prefixes: [sample_weight, topic_learned]
                stream: TAGGED
                create_stream:
                  subjects: [tagged.*]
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

cache_resources:
  - label: models
    nats_object_store:
      urls: ["${NATS_URLS:nats://127.0.0.1:4222}"]
      bucket: topic-models
      replicas: ${REPLICAS:1}
      timeout: 3s
