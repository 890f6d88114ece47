# Values for tofu-controller's Helm chart.
runner:
  grpc:
    maxMessageSize: 64 # MiB. The plan reaches the hook through gRPC, and can pass the default of 4 even for a small cluster.
