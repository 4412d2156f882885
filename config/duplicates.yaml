# Prints each ticket with its keywords and the earlier tickets most like it, and sets
# "possible_duplicate_of" where the first of those is close enough to be worth a look.
#   benthos-topics run config/duplicates.yaml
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
    - document_keywords:
        fields: [subject, body]
        id: ticket_id
        target: about
    - related_documents:
        name: duplicates
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        target: related
    - switch:
        # The stdout output would not show that a message has an error.
        - check: errored()
          processors:
            - mapping: 'root = {"error": error(), "record": content().string()}'
        - check: '@related_similarity >= 0.6'
          processors:
            - mutation: root.possible_duplicate_of = @related_documents.index(0).id
        - processors:
            - noop: {}

output:
  stdout: {}
