# Tags a help desk's CSV export, and prints a short line a ticket.
#   benthos-topics run config/helpdesk.yaml
http:
  enabled: false

input:
  file:
    paths: [config/sample/helpdesk.csv]
    scanner:
      # Excel's plain "CSV", unlike "CSV UTF-8", needs `encoding: windows-1252`.
      records: {}

pipeline:
  threads: 1
  processors:
    - topic_graph:
        name: helpdesk
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [Subject, Description]
        id: Ticket ID
    - try:
        - mapping: |
            root.ticket = this."Ticket ID"
            root.subject = this.Subject
            root.topic = @topic_id
            root.keywords = @topic_keywords
    - catch:
        - mapping: 'root = {"error": error(), "record": content().string()}'

output:
  stdout: {}
