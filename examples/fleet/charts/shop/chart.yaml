apiVersion: slipway/v1
kind: Chart
metadata:
  name: shop
spec:
  version: 1.4.0
  appVersion: "1.10"
  description: A web shop and its queue worker.
  values:
    # How many web pods run.
    replicas: 2
    image:
      repository: example.com/shop
      # Default: the chart's appVersion.
      tag: !optional string
    resources:
      requests: {cpu: 100m, memory: 128Mi}
    databasePassword: !required string
    ingress:
      # Without a class there is no Ingress.
      class: !optional string
      annotations: {}
      hosts: [shop.example.com]
    worker:
      enabled: false
    # The managed identity that the web pods act as, on AKS.
    azureClientId: !optional string
  let:
    image: !format "${image.repository}:${image.tag | default chart.appVersion}"
