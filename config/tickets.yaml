# Tags a stream of tickets, and prints each with its tags under "topic_graph".
#   benthos-topics run config/tickets.yaml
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
        name: tickets
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        target: topic_graph
    # The stdout output would not show that a message has an error.
    - catch:
        - mapping: 'root = {"error": error(), "record": content().string()}'

output:
  stdout: {}
