tests:
  - name: a row becomes a short line, and a row without text is reported
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"Ticket ID":"4102","Subject":"Printer offline","Description":"The printer is off.","Tag":[]}'
      - content: '{"Ticket ID":"4103","Remark":"none"}'
    output_batches:
      - - json_contains: { ticket: "4102", subject: Printer offline }
          bloblang: 'this.keywords.contains("printer") && this.topic == @topic_id'
        - bloblang: 'this.error.contains("Remark")'
