# Groups log lines by their pattern, and marks the first line of each.
#   benthos-topics run config/logs.yaml
http:
  enabled: false

input:
  file:
    paths: [config/sample/service.log]
    scanner:
      records:
        format: lines

pipeline:
  threads: 1
  processors:
    # No `id`: a log line has none, and the scanner's delivery_id guards against a redelivery.
    - topic_graph:
        name: logs
        state_dir: "${STATE_DIR:./topic-state}"
        preset: logs
    - mapping: |
        root.line = content().string()
        root.pattern = @topic_id
        root.first_seen = @topic_status == "new"
        root.error = error().or(deleted())

output:
  stdout: {}
