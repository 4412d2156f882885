# Tags a mailbox and files it by topic: one file a topic in ./by-topic/mail.
# Auto-replies and bounces get a file of their own. docs/mail.md has the input for a live mailbox.
#   benthos-topics run config/mailbox.yaml
http:
  enabled: false

input:
  file:
    paths: ["${MBOX:config/sample/inbox.mbox}"]
    scanner:
      mbox: {}

pipeline:
  threads: 1
  processors:
    - parse_mail: {}
    - try:
        - topic_graph:
            name: mailbox
            state_dir: "${STATE_DIR:./topic-state}"
            fields: [subject, body]
            id: message_id
            target: topic
    - mapping: |
        meta file = match {
          errored() => "rejected",
          @mail_automatic => "automatic",
          _ => @topic_id.or("untagged"),
        }
    - catch:
        - mapping: 'root = {"error": error(), "record": content().string()}'

output:
  # Without retry, a failed write near the end of the input can lose its mail.
  retry:
    output:
      file:
        path: "by-topic/mail/${! @file }.jsonl"
        codec: lines
