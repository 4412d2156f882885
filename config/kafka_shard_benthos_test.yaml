tests:
  - name: each key has its own model, and a record without one says so
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"The receipt printer jams"}'
        metadata: { kafka_key: acme }
      - content: '{"ticket_id":"2","subject":"The receipt printer jams"}'
        metadata: { kafka_key: globex }
      - content: '{"ticket_id":"3","subject":"Our receipt printer jams too"}'
        metadata: { kafka_key: acme }
      - content: '{"ticket_id":"4","subject":"The receipt printer jams"}'
    output_batches:
      - - metadata_equals: { topic_status: new }
        - metadata_equals: { topic_status: new }
        - metadata_equals: { topic_status: joined }
        - bloblang: 'error().contains("@kafka_key")'
