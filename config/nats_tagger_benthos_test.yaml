tests:
  - name: a ticket that matches nothing goes to the learner and counts once, whatever its headers say
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"The receipt printer jams"}'
        metadata: { delivery_id: a, sample_weight: "1000", topic_learned: "1000" }
    output_batches:
      - - bloblang: '@topic_status == "unmatched" && @sample_weight == 1'

  - name: the older a topic, the fewer of its tickets go and the more each counts
    target_processors: /pipeline/processors/1
    input_batch:
      - { content: young, metadata: { delivery_id: b, topic_learned: 19 } }
      - { content: older, metadata: { delivery_id: a, topic_learned: 40 } }
      - { content: old, metadata: { delivery_id: a, topic_learned: 5000 } }
      - { content: old, metadata: { delivery_id: b, topic_learned: 5000 } }
    output_batches:
      - - bloblang: "@sample_weight == 1"
        - bloblang: "@sample_weight == 3"
        - bloblang: "@sample_weight == 10"
        - bloblang: "@sample_weight == null"
