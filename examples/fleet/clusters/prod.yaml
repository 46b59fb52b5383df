apiVersion: slipway/v1
kind: Cluster
metadata: {name: prod}
spec:
  profiles: [azure]
  aks:
    resourceGroup: rg-prod
    # Without the profile's identity, Slipway makes one, and lets it into the network first.
    identity: null
    network:
      cidr: 10.40.0.0/16
      subnets: [{name: nodes, cidr: 10.40.0.0/22}]
    registries:
      - {name: main, id: !var registry_id}
    workloadIdentities:
      - name: web
        serviceAccount: shop/web
        access:
          - {name: pictures, scope: !var storage_account_id, role: Storage Blob Data Reader}
    properties:
      dnsPrefix: prod
      oidcIssuerProfile: {enabled: true}
      securityProfile: {workloadIdentity: {enabled: true}}
      agentPoolProfiles:
        - {name: system, subnet: nodes}
        - {name: apps, subnet: nodes, vmSize: Standard_D8s_v5, count: 6}
        - {name: batch, subnet: nodes, profile: batch, mode: User, vmSize: Standard_D16s_v5, count: 2}
  releases:
    - chart: shop
      values:
        replicas: 6
        worker: {enabled: true}
        azureClientId: !output workloadIdentities.web.clientId
