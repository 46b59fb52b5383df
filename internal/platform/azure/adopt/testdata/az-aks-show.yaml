# After the first apply, remove adopt.
apiVersion: slipway/v1
kind: Cluster
metadata:
  name: prod
spec:
  aks:
    adopt: true
    apiVersion: "2025-07-01"
    resourceGroupId: /subscriptions/s/resourceGroups/rg-prod
    location: westeurope
    sku:
      name: Base
      tier: Standard
    tags:
      env: prod
      cost: "007"
      note: ${x} !var y
    identity:
      type: UserAssigned
      userAssignedIdentityIds:
        - /subscriptions/s/resourceGroups/rg-prod/providers/Microsoft.ManagedIdentity/userAssignedIdentities/prod
    ignoreChanges:
      - kubernetesVersion
      - agentPoolProfiles.orchestratorVersion
    properties:
      dnsPrefix: prod
      kubernetesVersion: "1.33"
      agentPoolProfiles:
        - name: system
          mode: System
          vmSize: Standard_D4s_v5
          enableAutoScaling: true
          minCount: 2
          maxCount: 5
          availabilityZones:
            - "1"
            - "2"
            - "3"
          maxPods: 110
          nodeLabels:
            team: "1.10"
            "on": "yes"
          nodeTaints:
            - CriticalAddonsOnly=true:NoSchedule
          orchestratorVersion: "1.33"
          osDiskSizeGB: 128
          osDiskType: Managed
          vnetSubnetID: /subscriptions/s/resourceGroups/net/providers/Microsoft.Network/virtualNetworks/v/subnets/nodes
        - name: spot
          mode: User
          vmSize: Standard_D8ds_v5
          count: 0
          orchestratorVersion: "1.33"
          osDiskSizeGB: 300
          osDiskType: Ephemeral
          osSKU: AzureLinux
          scaleSetPriority: Spot
          vnetSubnetID: /subscriptions/s/resourceGroups/net/providers/Microsoft.Network/virtualNetworks/v/subnets/nodes
      networkProfile:
        loadBalancerProfile:
          outboundIPs:
            publicIPs:
              - id: /subscriptions/s/resourceGroups/net/providers/Microsoft.Network/publicIPAddresses/out
        networkDataplane: cilium
        networkPlugin: azure
        networkPluginMode: overlay
        networkPolicy: cilium
      aadProfile:
        enableAzureRBAC: true
        managed: true
        tenantID: "11111111-1111-1111-1111-111111111111"
      addonProfiles:
        azureKeyvaultSecretsProvider:
          config:
            enableSecretRotation: "false"
            rotationPollInterval: 2m
          enabled: true
      apiServerAccessProfile:
        authorizedIPRanges:
          - 203.0.113.0/24
      autoScalerProfile:
        scan-interval: 20s
        scale-down-delay-after-delete: 10s
        skip-nodes-with-local-storage: "false"
      autoUpgradeProfile:
        upgradeChannel: patch
      disableLocalAccounts: true
      oidcIssuerProfile:
        enabled: true
      securityProfile:
        workloadIdentity:
          enabled: true
      windowsProfile:
        adminUsername: azureuser
