tests:
  - name: each tenant has its own model, whatever a header says
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"The receipt printer jams"}'
        metadata: { nats_subject: tickets.eu.acme }
      - content: '{"ticket_id":"2","subject":"The receipt printer jams"}'
        metadata: { nats_subject: tickets.eu.globex, tenant: acme }
      - content: '{"ticket_id":"3","subject":"Our receipt printer jams too"}'
        metadata: { nats_subject: tickets.eu.acme }
    output_batches:
      - - metadata_equals: { tenant: acme, topic_status: new }
        - metadata_equals: { tenant: globex, topic_status: new }
        - metadata_equals: { tenant: acme, topic_status: joined }
