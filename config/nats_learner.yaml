# The one learner behind config/nats_tagger.yaml. Learns from the taggers' sample and from
# corrections, publishes its model, and writes new topics, spikes and merges to events.TYPE.
#   benthos-topics run config/nats_learner.yaml
# A correction is the ticket again, with its right "queue", published to learn.correction.
http:
  enabled: false

metrics:
  prometheus:
    address: "127.0.0.1:${METRICS_PORT:9464}"

input:
  nats_jetstream:
    urls: &urls ["${NATS_URLS:nats://127.0.0.1:4222}"]
    stream: LEARN
    durable: learner
    ack_wait: ${ACK_WAIT:30s}
    create_stream:
      subjects: [learn.*]
      replicas: ${REPLICAS:1}
      max_age: 168h

pipeline:
  threads: 1
  processors:
    # Only the subject makes a correction, so that a ticket's headers cannot pass for one.
    - mutation: |
        meta delivery_id = @first_delivery_id | @delivery_id
        meta correction = if @nats_subject == "learn.correction" {
          this.queue.not_empty().catch(throw("a correction needs a queue"))
        } else {
          deleted()
        }
    - topic_graph:
        name: shared
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        time: created_at
        reporter: customer
        weight: "@sample_weight"
        feedback: "@correction"
        routes_file:
          path: "${PAST_TICKETS:config/sample/tickets.jsonl}"
        fallback_route: triage
        publish:
          cache: models
          interval: ${INTERVAL:500ms}
        admin:
          address: "127.0.0.1:${ADMIN_PORT:4197}"

output:
  switch:
    cases:
      - check: errored()
        output:
          nats_jetstream:
            urls: *urls
            subject: rejected.learner
            stream: REJECTED
            create_stream:
              subjects: [rejected.*]
              replicas: ${REPLICAS:1}
              max_age: 168h
      # What this learner learns would reach no tagger, so it hands the message back.
      - check: "@topic_superseded == true"
        output:
          reject: another learner has taken over
      - check: "@topic_events != null"
        output:
          processors:
            - mapping: |
                root = @topic_events
                meta = deleted()
            - unarchive:
                format: json_array
          nats_jetstream:
            urls: *urls
            subject: events.${! this.type }
            stream: EVENTS
            create_stream:
              subjects: [events.*]
              replicas: ${REPLICAS:1}
              max_age: 168h
      # The taggers have already written the ticket out.
      - output:
          drop: {}

cache_resources:
  - label: models
    nats_object_store:
      urls: ["${NATS_URLS:nats://127.0.0.1:4222}"]
      bucket: topic-models
      replicas: ${REPLICAS:1}
      timeout: 3s
