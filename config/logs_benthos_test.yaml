tests:
  - name: lines that differ only in their numbers share a pattern
    target_processors: /pipeline/processors
    input_batch:
      - content: "[12:08:01] ERROR upstream db1 timed out after 5000ms"
      - content: "[12:08:02] INFO session opened for user u77"
      - content: "[12:08:04] ERROR upstream db2 timed out after 3000ms"
    output_batches:
      - - json_contains: { first_seen: true }
        - json_contains: { first_seen: true }
        - json_contains: { first_seen: false }
          bloblang: '@topic_node == 0 && !this.exists("error")'
