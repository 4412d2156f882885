tests:
  - name: a repeat is flagged, a like ticket only related, and a redelivery is not its own duplicate
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"Receipt printer jams","body":"The paper sticks in the receipt printer."}'
      - content: '{"ticket_id":"2","subject":"Charged twice","body":"Refund the duplicate payment."}'
      - content: '{"ticket_id":"3","subject":"Re: Receipt printer jammed","body":"Paper is sticking in our printer."}'
      - content: '{"ticket_id":"4","subject":"Label printer driver","body":"Which driver does Windows need?"}'
      - content: '{"ticket_id":"1","subject":"Receipt printer jams","body":"The paper sticks in the receipt printer."}'
      - content: '{"ticket_id":"5","subject":"Cut of'
    output_batches:
      - - bloblang: 'this.about.keywords.contains("receipt printer") && this.related.documents == [] && !this.exists("possible_duplicate_of")'
        - bloblang: 'this.related.similarity == 0 && !this.exists("possible_duplicate_of")'
        - json_contains: { ticket_id: "3", possible_duplicate_of: "1" }
        - bloblang: 'this.related.documents.map_each(d -> d.id).sort() == ["1", "3"] && !this.exists("possible_duplicate_of")'
        - bloblang: 'this.related.documents == [] && !this.exists("possible_duplicate_of")'
        - bloblang: 'this.error.contains("JSON") && this.record.has_suffix("Cut of")'
