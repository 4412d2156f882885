tests:
  - name: the fifth customer raises a new topic, and a repeat does not count
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","customer":"a","subject":"Dashboard down"}'
      - content: '{"ticket_id":"2","customer":"b","subject":"Dashboard down"}'
      - content: '{"ticket_id":"3","customer":"c","subject":"Dashboard down"}'
      - content: '{"ticket_id":"4","customer":"d","subject":"Dashboard down"}'
      - content: '{"ticket_id":"5","customer":"d","subject":"Dashboard down"}'
      - content: '{"ticket_id":"6","customer":"e","subject":"Dashboard down"}'
    output_batches:
      - - &quiet { bloblang: "@topic_events == null" }
        - *quiet
        - *quiet
        - *quiet
        - *quiet
        - bloblang: '@topic_events.map_each(event -> event.type) == ["new_topic"]'

  - name: only new topics and spikes reach the webhook
    target_processors: /output/broker/outputs/1/processors
    input_batch:
      - content: "{}"
      - content: "{}"
        metadata:
          topic_events: [{ id: a, type: merge }, { id: b, type: spike }]
    output_batches:
      - - json_equals: { id: b, type: spike }
