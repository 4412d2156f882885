tests:
  - name: a reply is filed by what it says, and no mail is left out
    target_processors: /pipeline/processors
    input_batch:
      - content: "Subject: Parcel not delivered\nMessage-ID: <1@example.org>\n\nThe courier lost my parcel.\n"
      - content: "Subject: Charged twice\nMessage-ID: <2@example.org>\n\nPlease refund the invoice.\n"
      - content: "Subject: Re: Your case\nMessage-ID: <3@example.org>\n\nThe parcel is lost, says the courier.\n\n> Charged twice? We refund the invoice.\n"
      - content: "Subject: Automatic reply: Your case\nMessage-ID: <4@example.org>\n\nI am away.\n"
      - content: "This is no mail."
    output_batches:
      - - bloblang: '@file == this.topic.id && @topic_node == 0'
        - bloblang: '@file == this.topic.id && @topic_node == 1'
        - bloblang: '@topic_status == "joined" && @topic_node == 0'
          json_contains: { body: "The parcel is lost, says the courier." }
        - metadata_equals: { file: automatic }
        - metadata_equals: { file: rejected }
          bloblang: 'this.error.contains("not a mail message")'
