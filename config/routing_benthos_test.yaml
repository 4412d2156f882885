tests:
  - name: tickets go to their queue or to triage, and a correction takes effect at once
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"Charged twice","body":"Please refund the second payment."}'
      - content: '{"ticket_id":"2","subject":"Telescope","body":"The lens fogs up."}'
      - content: '{"ticket_id":"2","subject":"Telescope","body":"The lens fogs up."}'
        metadata: { correction: security }
      - content: '{"ticket_id":"3","subject":"Telescope","body":"The lens fogs up."}'
      - content: '{"ticket_id":"4","subject":"Telescope"}'
        metadata: { correction: astronomy }
    output_batches:
      - - metadata_equals: { file: queues/billing }
        - metadata_equals: { file: queues/triage }
        - metadata_equals: { file: corrections }
        - metadata_equals: { file: queues/security }
        - bloblang: '@file == "rejected" && this.error.contains("not a route")'

  - name: a web page cannot send a correction
    target_processors: /input/broker/inputs/1/processors
    input_batch:
      - content: '{"subject":"Charged twice","queue":"sales"}'
      - content: '{"subject":"Charged twice","queue":"sales"}'
        metadata: { Origin: "https://example.com" }
    output_batches:
      - - metadata_equals: { correction: sales }
        - bloblang: 'error().contains("web page") && @correction == null'
