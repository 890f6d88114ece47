# From the top of the repository: docker build -f docs/examples/Dockerfile -t registry.example.com/kops-adopt:v0.2.0 .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

FROM hashicorp/terraform:1.15.5
COPY --from=build /src/bin/kops-adopt /usr/local/bin/kops-adopt
ENV HOME=/tmp
USER 65532:65532
WORKDIR /workspace
ENTRYPOINT ["kops-adopt"]
