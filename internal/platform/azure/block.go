package azure

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// settings are the fields of an aks block that are Slipway's own. blockType adds ARM's.
type settings struct {
	APIVersion      string   `json:"apiVersion" doc:"The version of Azure's API, such as 2025-07-01. One that is not built in needs types."`
	Types           string   `json:"types" doc:"The path, from this file, of Microsoft's types.json for the API version."`
	Name            string   `json:"name" doc:"The cluster's name in Azure. Default: the Cluster's."`
	ResourceGroup   string   `json:"resourceGroup" doc:"The name of a resource group to create."`
	ResourceGroupID string   `json:"resourceGroupId" doc:"The ID of a resource group that exists."`
	InitialPool     string   `json:"initialPool" doc:"The System pool that is created with the cluster. Required where there are several."`
	Protect         bool     `json:"protect" doc:"Whether Terraform refuses to destroy the cluster and its group. Default: true."`
	IgnoreChanges   []string `json:"ignoreChanges" doc:"Properties that Terraform leaves alone once they exist, such as kubernetesVersion."`
	Kubeconfig      string   `json:"kubeconfig" shape:"enum=user|admin" doc:"Adds a kubeconfig to the outputs, and so to the state."`
	Subnets         []struct {
		ID   string `json:"id" shape:"required" doc:"The subnet's ID, as the pools spell it."`
		CIDR string `json:"cidr" shape:"required" doc:"Its address range, such as 10.1.0.0/22."`
	} `json:"subnets" doc:"The ranges of the subnets that pools name, for the address checks. A subnet with two ranges is listed twice."`
	Access []struct {
		Name          string `json:"name" doc:"Required with scope. It becomes the assignment's address in Terraform."`
		Scope         string `json:"scope" doc:"The ID of the resource on which the role is given. Default: the cluster."`
		PrincipalID   string `json:"principalId" shape:"required" doc:"The object ID of a user, group or service principal."`
		Role          string `json:"role" shape:"required" doc:"A role definition's GUID, or the name of a common built-in role."`
		PrincipalType string `json:"principalType" shape:"enum=User|Group|ServicePrincipal|ForeignGroup|Device" doc:"Lets Azure take a principal that was only just created."`
	} `json:"access" doc:"Role assignments."`
	Monitoring monitoringSettings `json:"monitoring" doc:"Alerts and diagnostics."`
	Adopt      bool               `json:"adopt" doc:"Whether the cluster and its pools exist, and Terraform imports them."`
	Network    networkSettings    `json:"network" doc:"A virtual network to create."`
	Registries []struct {
		Name string `json:"name" shape:"required" doc:"It becomes the assignment's address in Terraform."`
		ID   string `json:"id" shape:"required" doc:"The registry's resource ID."`
		Role string `json:"role" doc:"Default: AcrPull. A registry with repository permissions needs Container Registry Repository Reader."`
	} `json:"registries" doc:"Container registries that the nodes may pull from."`
	WorkloadIdentities []identitySettings `json:"workloadIdentities" doc:"Managed identities to create, each for the pods of one ServiceAccount."`
	Maintenance        []struct {
		Name       string     `json:"name" shape:"required" doc:"default, aksManagedAutoUpgradeSchedule or aksManagedNodeOSUpgradeSchedule."`
		Properties *tree.Node `json:"properties" shape:"required" doc:"ARM's properties, such as maintenanceWindow."`
	} `json:"maintenance" doc:"When Azure may upgrade the cluster."`
}

type networkSettings struct {
	Name     string `json:"name" doc:"Its name in Azure. Default: the cluster's, with -vnet."`
	CIDR     string `json:"cidr" shape:"required" doc:"Its IPv4 range, such as 10.40.0.0/16."`
	IPv6CIDR string `json:"ipv6Cidr" doc:"Its IPv6 range, for a dual-stack cluster."`
	Subnets  []struct {
		Name       string     `json:"name" shape:"required" doc:"Its name, in Azure and for the pools."`
		CIDR       string     `json:"cidr" shape:"required" doc:"Its IPv4 range, within the network's."`
		IPv6CIDR   string     `json:"ipv6Cidr" doc:"Its IPv6 range, a /64."`
		Properties *tree.Node `json:"properties" doc:"ARM's properties, such as routeTable, natGateway and serviceEndpoints."`
	} `json:"subnets" shape:"required" doc:"Its subnets. A pool names one with subnet or podSubnet."`
}

type identitySettings struct {
	Name           string `json:"name" shape:"required" doc:"A release reads its client ID as !output workloadIdentities.NAME.clientId."`
	ServiceAccount string `json:"serviceAccount" shape:"required" doc:"The ServiceAccount that it trusts, as namespace/name."`
	Access         []struct {
		Name  string `json:"name" shape:"required" doc:"It becomes part of the assignment's address in Terraform."`
		Scope string `json:"scope" shape:"required" doc:"The ID of the resource on which the role is given."`
		Role  string `json:"role" shape:"required" doc:"A role definition's GUID, or the name of a common built-in role."`
	} `json:"access" doc:"The roles that it has."`
}

type sinkSettings struct {
	Name       string     `json:"name" doc:"Its name in Azure. Default: the cluster's, with -logs or -alerts."`
	Properties *tree.Node `json:"properties" doc:"ARM's properties."`
}

type monitoringSettings struct {
	ActionGroupID string            `json:"actionGroupId" doc:"The ID of the action group that the alerts notify."`
	WorkspaceID   string            `json:"workspaceId" doc:"The ID of the Log Analytics workspace that takes logs and metrics."`
	ActionGroup   sinkSettings      `json:"actionGroup" doc:"An action group to create, in place of actionGroupId."`
	Workspace     sinkSettings      `json:"workspace" doc:"A Log Analytics workspace to create, in place of workspaceId."`
	LogCategories []string          `json:"logCategories" doc:"The logs to send to the workspace, such as kube-audit-admin. Default: all."`
	NodeCPU       thresholdSettings `json:"nodeCpu" doc:"The alert on the nodes' CPU use. Default: above 80 percent, severity 2."`
	NodeMemory    thresholdSettings `json:"nodeMemory" doc:"The alert on the nodes' memory use. Default: above 80 percent, severity 2."`
	FailedPods    thresholdSettings `json:"failedPods" doc:"The alert on failed pods. Default: above 0, severity 1."`
	Deletion      struct {
		Enabled bool `json:"enabled" doc:"Default: true."`
	} `json:"deletion" doc:"The alert on the cluster's deletion."`
	MetricAlerts      []alertSettings `json:"metricAlerts" doc:"Further metric alerts."`
	ActivityLogAlerts []alertSettings `json:"activityLogAlerts" doc:"Further activity log alerts."`
}

type thresholdSettings struct {
	Enabled   bool    `json:"enabled" doc:"Default: true."`
	Threshold float64 `json:"threshold" doc:"The value above which it fires."`
	Severity  int     `json:"severity" shape:"min=0,max=4" doc:"From 0, critical, to 4, verbose."`
}

type alertSettings struct {
	Name       string     `json:"name" shape:"required" doc:"Its name, which follows the cluster's in Azure."`
	Properties *tree.Node `json:"properties" shape:"required" doc:"ARM's properties. Scopes, actions and timing have defaults."`
}

// Shape returns the aks block with the newest version's properties, for editors.
func Shape() *shape.Type {
	// An AKS Automatic cluster needs no properties.
	t := edit(blockType(arm.Newest().Body), []string{"properties"}, func(f *shape.Field) { f.Required = false })
	return edit(t, []string{"properties", "autoScalerProfile"}, func(f *shape.Field) {
		for _, key := range f.Type.Fields {
			if key.Name != camelCase(key.Name) {
				key.Name = camelCase(key.Name)
				f.Type.Fields = append(f.Type.Fields, key)
			}
		}
	})
}

// blockType returns the type of an aks block for a cluster schema. If body is nil, ARM's fields take any value.
func blockType(body *shape.Type) *shape.Type {
	t := clone(shape.Of[settings]())
	for _, name := range arm.BodyFields() {
		if body == nil {
			t.Fields = append(t.Fields, shape.Field{Name: name})
		} else if body.Field(name) != nil {
			t.Fields = append(t.Fields, *body.Field(name))
		}
	}
	anyText := &shape.Type{Kind: shape.String}
	change := func(path string, do func(*shape.Field)) { t = edit(t, strings.Split(path, "."), do) }
	add := func(path string, extra shape.Field) {
		change(path, func(f *shape.Field) { f.Type.Fields = append(f.Type.Fields, extra) })
	}

	change("access.[].principalType", func(f *shape.Field) { f.Type.OpenEnum = true })
	change("monitoring.metricAlerts.[].properties", func(f *shape.Field) { f.Type = arm.AlertTypes().Metric })
	change("monitoring.activityLogAlerts.[].properties", func(f *shape.Field) { f.Type = arm.AlertTypes().ActivityLog })
	change("monitoring.workspace.properties", func(f *shape.Field) { f.Type = arm.RelatedTypes().Workspace })
	change("monitoring.actionGroup.properties", func(f *shape.Field) { f.Type = arm.RelatedTypes().ActionGroup })
	change("network.subnets.[].properties", func(f *shape.Field) { f.Type = arm.RelatedTypes().Subnet })
	change("maintenance.[].properties", func(f *shape.Field) { f.Type = arm.RelatedTypes().Maintenance })
	if body == nil {
		return t
	}
	change("location", func(f *shape.Field) { f.Doc = "The Azure region, such as westeurope." })
	change("properties", func(f *shape.Field) {
		f.Required = true
		f.Doc = "ARM's properties, with at least dnsPrefix and agentPoolProfiles unless the SKU is Automatic."
	})
	change("identity.type", func(f *shape.Field) { f.Required = true })
	add("identity", shape.Field{Name: "userAssignedIdentityIds", Type: &shape.Type{Kind: shape.List, Elem: anyText},
		Doc: "The keys of userAssignedIdentities as a list, where a !var can stand."})
	add("properties.agentPoolProfiles.[]", shape.Field{Name: "profile", Type: anyText, Doc: "The name of a NodeProfile."})
	add("properties.agentPoolProfiles.[]", shape.Field{Name: "allocatable", Type: shape.Of[map[string]string](),
		Doc: "What each node has for pods, as in its status. It overrides what follows from vmSize, and is not sent to Azure."})
	add("properties.agentPoolProfiles.[]", shape.Field{Name: "subnet", Type: anyText, Doc: "The subnet of network that holds its nodes."})
	add("properties.agentPoolProfiles.[]", shape.Field{Name: "podSubnet", Type: anyText, Doc: "The subnet of network that holds its pods."})
	add("properties.apiServerAccessProfile", shape.Field{Name: "subnet", Type: anyText, Doc: "The subnet of network that holds the API server."})
	// These lose ARM's patterns: the rules check them more closely, and give better messages.
	for _, path := range []string{"agentPoolProfiles.[].name", "networkProfile.podCidr", "networkProfile.serviceCidr", "networkProfile.dnsServiceIP"} {
		change("properties."+path, func(f *shape.Field) { f.Type = anyText })
	}
	return t
}

func clone(t *shape.Type) *shape.Type {
	if t == nil {
		return &shape.Type{}
	}
	c := *t
	c.Fields = slices.Clone(t.Fields)
	return &c
}

// edit returns t with the field at the path changed, if it has that field.
// Types are shared, so every type along the path is copied first.
func edit(t *shape.Type, path []string, change func(*shape.Field)) *shape.Type {
	t = clone(t)
	f := t.Field(path[0])
	if path[0] == "[]" {
		f = &shape.Field{Type: t.Elem}
	}
	switch {
	case f == nil:
		return t
	case len(path) > 1:
		f.Type = edit(f.Type, path[1:], change)
	default:
		f.Type = clone(f.Type)
		change(f)
	}
	if path[0] == "[]" {
		t.Elem = f.Type
	}
	return t
}

// camelCase turns scan-interval into scanInterval.
func camelCase(key string) string {
	words := strings.Split(key, "-")
	for i := 1; i < len(words); i++ {
		if words[i] != "" {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
	}
	return strings.Join(words, "")
}

// autoscalerKey returns a key of autoScalerProfile as ARM spells it.
func autoscalerKey(profile *shape.Type, key string) string {
	for _, name := range profile.FieldNames() {
		if camelCase(name) == key {
			return name
		}
	}
	return key
}
