# A cluster with its network, identities, roles, maintenance windows, workspace and action group.
identity: null
tags: {env: prod}
network:
  cidr: 10.40.0.0/16
  subnets:
    - {name: nodes, cidr: 10.40.0.0/22, properties: {serviceEndpoints: [{service: Microsoft.Storage}]}}
    - {name: pods, cidr: 10.40.16.0/20}
    - {name: api, cidr: 10.40.4.0/28}
properties:
  kubernetesVersion: 1.34
  networkProfile: {networkPlugin: azure}
  apiServerAccessProfile: {enableVnetIntegration: true, subnet: api}
  oidcIssuerProfile: {enabled: true}
  securityProfile: {workloadIdentity: {enabled: true}, defender: {securityMonitoring: {enabled: true}}}
  agentPoolProfiles:
    - {name: system, mode: System, count: 3, vmSize: Standard_D4s_v5, subnet: nodes, podSubnet: pods}
    - {name: apps, mode: User, count: 2, vmSize: Standard_D4s_v5, subnet: nodes, podSubnet: pods}
registries:
  - {name: main, id: /subscriptions/other/resourceGroups/shared/providers/Microsoft.ContainerRegistry/registries/main}
workloadIdentities:
  - name: web
    serviceAccount: shop/web
    access: [{name: secrets, scope: !var vault_id, role: Key Vault Secrets User}]
access:
  - {name: auditors, scope: /providers/Microsoft.Management/managementGroups/all, principalId: !var auditors, role: Reader}
maintenance:
  - name: aksManagedAutoUpgradeSchedule
    properties:
      maintenanceWindow: {schedule: {weekly: {intervalWeeks: 1, dayOfWeek: Sunday}}, startTime: 01:00, utcOffset: +01:00, durationHours: 4}
monitoring:
  workspace: {properties: {retentionInDays: 60}}
  actionGroup: {properties: {emailReceivers: [{name: ops, emailAddress: ops@example.com}]}}
