tests:
  - name: tickets on one subject share a topic, and a bad one keeps its text
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"Printer jams","body":"The receipt printer jams."}'
      - content: '{"ticket_id":"2","subject":"Charged twice","body":"Refund the duplicate payment."}'
      - content: '{"ticket_id":"3","subject":"Receipt printer","body":"Our printer jams too."}'
      - content: '{"ticket_id":"4","subject":"Cut of'
    output_batches:
      - - json_contains: { ticket_id: "1", topic_graph: { status: new, node: 0 } }
        - json_contains: { ticket_id: "2", topic_graph: { status: new, node: 1 } }
        - json_contains: { ticket_id: "3", topic_graph: { status: joined, node: 0 } }
        - bloblang: 'this.error.contains("JSON") && this.record.has_suffix("Cut of")'
