# docker build -t benthos-topics .
# docker run --rm -v "$PWD/pipeline.yaml:/pipeline.yaml:ro" -v topics:/data benthos-topics run /pipeline.yaml
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /benthos-topics ./cmd/benthos-topics && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /benthos-topics /benthos-topics
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
# The default state_dir, ./topic-state, is then on the volume.
WORKDIR /data
ENV TMPDIR=/data
VOLUME /data
ENTRYPOINT ["/benthos-topics"]
