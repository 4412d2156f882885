tests:
  - name: every ticket gets a file, and its text is untouched
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1", "subject":"Printer jams"}'
      - content: '{"ticket_id":"2", "subject":"?"}'
      - content: '{"ticket_id":"3", "remark":"no text field"}'
    output_batches:
      - - content_equals: '{"ticket_id":"1", "subject":"Printer jams"}'
          bloblang: '@file == @topic_id && @file.length() > 0'
        - metadata_equals: { file: untagged }
        - metadata_equals: { file: rejected }
          bloblang: 'this.error.contains("remark")'
