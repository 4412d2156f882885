# Tags tickets into ./alerts.jsonl, and posts each new topic and each spike to a webhook.
#   WEBHOOK_URL=http://127.0.0.1:8080/alerts benthos-topics run config/alerts.yaml
http:
  enabled: false

input:
  file:
    paths: [config/sample/tickets.jsonl]
    scanner:
      records: {}

pipeline:
  threads: 1
  processors:
    - topic_graph:
        name: alerts
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        time: created_at
        reporter: customer
        target: topic_graph
    - catch:
        - mapping: 'root = {"error": error(), "record": content().string()}'

output:
  broker:
    # A failed output is tried again until it works, so no ticket and no alert is lost.
    pattern: fan_out
    outputs:
      - file:
          path: alerts.jsonl
          codec: lines
      - http_client:
          url: "${WEBHOOK_URL:http://127.0.0.1:8080/alerts}"
          verb: POST
          max_in_flight: 1
          headers:
            Content-Type: application/json
            Idempotency-Key: "${! this.id }"
        processors:
          - mapping: |
              let alerts = @topic_events.or([]).filter(event -> ["new_topic", "spike"].contains(event.type))
              root = if $alerts == [] { deleted() } else { $alerts }
          - unarchive:
              format: json_array
