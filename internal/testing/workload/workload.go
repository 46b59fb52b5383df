// Package workload writes the fleets that the benchmarks build.
package workload

import (
	"fmt"
	"strings"
)

// Fleet says how much a workload has of each thing.
type Fleet struct {
	// Apps make up one chart, a file each: a ServiceAccount, a Deployment, a Service and an Ingress.
	Apps int
	// Releases is the number of EKS clusters that release the chart.
	Releases int
	// AKS is the number of monitored AKS clusters.
	AKS int
}

const chart = `apiVersion: slipway/v1
kind: Chart
metadata: {name: apps}
spec:
  version: 1.0.0
  values: {replicas: 2, tag: 1.0.0}
`

const eks = `apiVersion: slipway/v1
kind: Cluster
metadata: {name: NAME}
spec:
  eks: {nodeGroups: [{name: general}]}
  provides: {ingressClasses: [alb]}
  releases: [{chart: appsVALUES}]
`

const app = `apiVersion: slipway/v1
kind: IRSAServiceAccount
metadata: {name: NAME}
spec: {roleArn: "arn:aws:iam::123456789012:role/NAME"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: !value replicas
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      serviceAccountName: NAME
      containers:
        - name: app
          image: !format "registry.example.com/NAME:${tag}"
          ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec:
  selector: {app: NAME}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: slipway/v1
kind: ALBIngress
metadata: {name: NAME}
spec:
  scheme: internet-facing
  rules:
    - host: NAME.example.com
      paths:
        - {path: /, pathType: Prefix, backend: {service: {name: NAME, port: {number: 80}}}}
`

const aks = `apiVersion: slipway/v1
kind: Cluster
metadata: {name: NAME}
spec:
  aks:
    apiVersion: 2025-07-01
    location: westeurope
    resourceGroup: rg-NAME
    identity: {type: SystemAssigned}
    tags: {env: prod}
    properties:
      dnsPrefix: NAME
      agentPoolProfiles: [{name: system, mode: System, count: 3, vmSize: Standard_D4s_v5}]
    monitoring: {actionGroupId: !var action_group_id, workspaceId: !var workspace_id}
`

// Files returns the fleet.
func (f Fleet) Files() Files {
	files := Files{}
	add := func(folder, template, name, values string) {
		files[folder+"/"+name+".yaml"] = strings.NewReplacer("NAME", name, "VALUES", values).Replace(template)
	}
	for i := range f.Apps {
		add("charts/apps", app, fmt.Sprint("app", i), "")
		files["charts/apps/chart.yaml"] = chart
	}
	for i := range f.Releases {
		// Every cluster but the first has values of its own, so that its objects are worked out anew.
		values := ""
		if i > 0 {
			values = fmt.Sprintf(", values: {tag: v%d}", i)
		}
		add("clusters", eks, fmt.Sprint("eks", i), values)
	}
	for i := range f.AKS {
		add("clusters", aks, fmt.Sprint("aks", i), "")
	}
	return files
}
