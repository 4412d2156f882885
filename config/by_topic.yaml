# Files each ticket under its topic: one file a topic in ./by-topic, and no ticket left out.
#   benthos-topics run config/by_topic.yaml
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
        name: by_topic
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
    # topic_id never means two things. topic_node does: a node is reused.
    - mapping: 'meta file = if errored() { "rejected" } else { @topic_id.or("untagged") }'
    - catch:
        - mapping: 'root = {"error": error(), "record": content().string()}'

output:
  # Without retry, a failed write near the end of the input can lose its tickets.
  retry:
    output:
      file:
        path: "by-topic/${! @file }.jsonl"
        codec: lines
