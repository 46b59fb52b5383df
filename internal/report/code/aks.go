package code

// Faults in an AKS cluster, beyond its schema.
const (
	AKSVersion         Code = "aks/api-version"
	AKSUnpinned        Code = "aks/unpinned-version"
	AKSDropped         Code = "aks/dropped-property"
	AKSVariable        Code = "aks/variable"
	AKSLiteralSecret   Code = "aks/literal-secret"
	AKSKubeconfig      Code = "aks/kubeconfig-in-state"
	AKSName            Code = "aks/name"
	AKSResourceGroup   Code = "aks/resource-group"
	AKSShared          Code = "aks/shared-resource"
	AKSResourceID      Code = "aks/resource-id"
	AKSTags            Code = "aks/tags"
	AKSIdentity        Code = "aks/identity"
	AKSLocalAccounts   Code = "aks/local-accounts"
	AKSOIDC            Code = "aks/workload-identity"
	AKSSupportPlan     Code = "aks/support-plan"
	AKSAPIServer       Code = "aks/api-server-access"
	AKSKubernetes      Code = "aks/kubernetes-version"
	AKSPoolName        Code = "aks/pool-name"
	AKSInitialPool     Code = "aks/initial-pool"
	AKSSystemPool      Code = "aks/system-pool"
	AKSSmallSystemPool Code = "aks/small-system-pool"
	AKSNodeCount       Code = "aks/node-count"
	AKSMaxPods         Code = "aks/max-pods"
	AKSSpot            Code = "aks/spot"
	AKSSurge           Code = "aks/surge"
	AKSWindows         Code = "aks/windows"
	AKSLabel           Code = "aks/reserved-label"
	AKSTaint           Code = "aks/taint"
	AKSNetwork         Code = "aks/network-plugin"
	AKSKubenet         Code = "aks/kubenet"
	AKSRange           Code = "aks/address-range"
	AKSOverlap         Code = "aks/address-overlap"
	AKSCapacity        Code = "aks/address-capacity"
	AKSSubnet          Code = "aks/subnet"
	AKSIgnoreChanges   Code = "aks/ignore-changes"
	AKSAccess          Code = "aks/access"
	AKSAlert           Code = "aks/alert"
	AKSSilentAlerts    Code = "aks/silent-alerts"
	AKSAccount         Code = "aks/service-account"
	AKSMaintenance     Code = "aks/maintenance"
	AKSOutbound        Code = "aks/outbound"
	AKSPrivateCluster  Code = "aks/private-cluster"
	AKSAutoscaler      Code = "aks/autoscaler"
	AKSChannel         Code = "aks/upgrade-channel"
	AKSPoolFeature     Code = "aks/pool-feature"
	AKSTier            Code = "aks/tier"
	AKSAddon           Code = "aks/add-on"
	AKSImport          Code = "aks/import"
)

func aksRules() []Rule {
	return []Rule{
		{AKSVersion, "There is no schema for the API version",
			"The cluster's properties cannot be checked without the schema of its own version.",
			"Use a version from `slipway aks versions`, or name Microsoft's types.json for this one under types.", true},
		{AKSUnpinned, "The cluster does not pin its API version",
			"It takes the newest built-in version, so a new release of Slipway would change the resource's type and what it accepts.",
			"Set apiVersion.", false},
		{AKSDropped, "A newer API version drops a property that the cluster sets",
			"It works in the pinned version, and stands in the way of the next.",
			"Remove it before moving on. `slipway aks migrate` lists all that a move changes.", false},
		{AKSVariable, "A !var cannot be declared or used like this",
			"Terraform restricts the names of variables, allows a secret's ephemeral variable in no other argument, and needs the names of pools and alerts before it reads any variable.",
			"Rename the variable, give the secret one of its own, or write the value out.", true},
		{AKSLiteralSecret, "A secret is written in the source",
			"It ends up in version control and in main.tf.json.",
			"Write !var NAME in its place, and give Terraform the value in TF_VAR_NAME.", false},
		{AKSKubeconfig, "Terraform's state will hold a kubeconfig",
			"A sensitive output is hidden on the screen, but stored in plain text. Whoever reads the state has those credentials.",
			"Remove kubeconfig and use `az aks get-credentials`, or protect the state and silence this code.", false},
		{AKSName, "Azure refuses the name",
			"Cluster names, DNS prefixes and node resource groups each limit their characters and their length.",
			"Write it as the message describes.", false},
		{AKSResourceGroup, "The cluster does not have exactly one valid resource group",
			"Its group is the parent of the cluster and its alerts. A wrong parent fails only at apply.",
			"Set resourceGroup to create a group, or resourceGroupId to use one that exists.", true},
		{AKSShared, "Two clusters manage the same Azure resource",
			"Each cluster has a Terraform state of its own. In one subscription the second apply fails, and destroying a group takes all that is in it.",
			"Give each its own name or group, or create the group elsewhere and use resourceGroupId. Silence this code where the subscriptions differ.", false},
		{AKSResourceID, "A value does not look like the ID of the resource that it must name",
			"Azure takes a whole ID here, and finds a wrong one only at apply.",
			"Give the ID that begins with /subscriptions/, or a !var.", false},
		{AKSTags, "The tags break Azure's limits",
			"A resource has at most 50 tags, with keys of 512 characters and values of 256. Keys ignore letter case, and are not meant to hold < > % & \\ ? or /.",
			"Shorten, rename or remove tags.", false},
		{AKSIdentity, "The cluster's identity is missing or contradicts itself",
			"AKS needs a managed identity or a service principal to create load balancers and disks. Some features need a managed identity. It must be user-assigned if they use a resource of yours while the cluster is created.",
			"Set identity.type. List an identity if it is UserAssigned, and none otherwise.", false},
		{AKSLocalAccounts, "The settings for signing in do not go together",
			"Without local accounts, users sign in through Microsoft Entra, and Azure hands out no admin credentials. Entra needs Kubernetes RBAC, and takes its admin groups by object ID.",
			"Set aadProfile.managed, and use kubeconfig: user if you need one.", false},
		{AKSOIDC, "Workload identity lacks the OIDC issuer",
			"Entra trusts a pod's token through the cluster's issuer, which is on by default only for new clusters from Kubernetes 1.34.",
			"Set oidcIssuerProfile.enabled to true.", false},
		{AKSSupportPlan, "Long-term support and the Premium tier go together",
			"Azure refuses AKSLongTermSupport on any other tier, and Microsoft documents Premium only with it.",
			"Set both sku.tier and supportPlan, or neither.", false},
		{AKSAPIServer, "The API server's access settings do not go together",
			"Authorized ranges apply to a public endpoint, number at most 200 (2000 with VNet integration), and cannot combine 0.0.0.0/32 with others.",
			"Remove the ranges from a private cluster, or correct the list.", false},
		{AKSKubernetes, "A Kubernetes version is malformed, or out of step with the control plane",
			"Versions are X.Y or X.Y.Z. A pool is never ahead of the control plane, nor far behind, and Terraform cannot undo an automatic upgrade.",
			"Correct the version, or put kubernetesVersion under ignoreChanges where Azure upgrades it.", false},
		{AKSPoolName, "Azure refuses the pool's name",
			"It is a lower-case letter, then lower-case letters and digits: at most 12 characters, and 6 on Windows.",
			"Rename the pool.", true},
		{AKSInitialPool, "The cluster has no System pool, or several and no initialPool",
			"A cluster is created with one System pool, which has another address in Terraform than the rest. A guess would change when pools are reordered.",
			"Give a pool mode: System. Where several have it, name one in initialPool.", true},
		{AKSSystemPool, "A System pool cannot have this setting",
			"It runs CoreDNS and AKS's other components: on Linux, with at least two vCPUs, not on Spot machines, and with no taint that they do not tolerate. Microsoft does not support B-series machines there.",
			"Move the setting to a pool of mode User. To keep workloads off, use the taint CriticalAddonsOnly=true:NoSchedule.", false},
		{AKSSmallSystemPool, "A System pool is smaller than Microsoft asks",
			"Its documentation asks for two nodes of 4 vCPUs, while its API allows one node of 2.",
			"Enlarge the pool, or silence this code on a cluster that can afford downtime.", false},
		{AKSNodeCount, "A pool's node counts are out of bounds or inconsistent",
			"A pool has up to 1000 nodes, and a System pool at least one. The autoscaler needs both bounds, in order.",
			"Correct count, minCount, maxCount or enableAutoScaling.", false},
		{AKSMaxPods, "maxPods is out of bounds",
			"A node runs 10 to 250 pods, and each pool must have room for 30.",
			"Change maxPods, or add nodes.", false},
		{AKSSpot, "A setting does not go with the pool's priority",
			"Spot pools are scale sets, take a price of -1 or above zero with up to five decimals, and do not surge.",
			"Remove or correct the setting.", false},
		{AKSSurge, "maxSurge or maxUnavailable is malformed, or leaves no way to upgrade",
			"Each is a number of nodes or a percentage of the pool. One must be above zero, and on a System pool that is maxSurge.",
			"Write it like 2 or 33%.", false},
		{AKSWindows, "The cluster is not set up for its Windows pool",
			"Windows nodes need Azure CNI without Cilium, a Windows osSKU and the cluster's windowsProfile. Several features of a pool are for Linux only.",
			"Change the network, add windowsProfile, or remove the feature.", false},
		{AKSLabel, "A node label belongs to AKS or to Kubernetes",
			"Azure refuses a pool that sets a label under a reserved prefix, whether its own or its profile's.",
			"Use a key under a domain of your own.", false},
		{AKSTaint, "A pool's taint is malformed",
			"Azure reads a taint as key=value:Effect.",
			"Write it that way, with the effect NoSchedule, PreferNoSchedule or NoExecute.", false},
		{AKSNetwork, "The network's plugin, mode, policy and dataplane do not go together",
			"Cilium's policy and dataplane go as a pair, and overlay, Cilium and Azure's policy build on the azure plugin.",
			"Change one of the two settings that the message names.", false},
		{AKSKubenet, "The cluster uses kubenet",
			"Azure retires kubenet on 2028-03-31.",
			"Use networkPlugin: azure with networkPluginMode: overlay.", false},
		{AKSRange, "An address or range is malformed, or not allowed there",
			"Ranges are in CIDR form, one for each IP family. The service range is smaller than /12, and contains dnsServiceIP, which cannot be its first address.",
			"Correct the range or the address.", false},
		{AKSOverlap, "Two address ranges overlap",
			"Service, pod and subnet ranges must be apart from each other and from those that AKS keeps. An omitted range has a default, which counts too.",
			"Move one of the ranges.", false},
		{AKSCapacity, "A range is too small for its nodes",
			"Azure counts pools at their autoscaler's maximum, keeps five addresses of a subnet, and needs room for more nodes during an upgrade.",
			"Use the size that the hint gives, or lower maxCount or maxPods.", false},
		{AKSSubnet, "The pools' subnets do not go together",
			"All pools share one virtual network. An entry of subnets that no pool names checks nothing.",
			"Use subnets of one network, and spell each ID as the pools do.", false},
		{AKSIgnoreChanges, "A path under ignoreChanges names no field",
			"Terraform silently accepts any path below body, so a typo would ignore nothing.",
			"Write a path below properties, such as kubernetesVersion or agentPoolProfiles[apps].count, or tags, sku or identity.", true},
		{AKSAccess, "A role assignment names no known role or valid principal",
			"Azure takes GUIDs for both, and holds one assignment for each pair.",
			"Give the principal's object ID, and the role's GUID or a name from the hint.", true},
		{AKSAlert, "Azure refuses the alert's name or timing",
			"Some characters are not allowed in a name, and windowSize cannot be shorter than evaluationFrequency.",
			"Correct it as the message describes.", false},
		{AKSSilentAlerts, "The alerts notify no one",
			"Without an action group they show only in the portal.",
			"Set monitoring.actionGroupId, or give monitoring.actionGroup a receiver.", false},
		{AKSAccount, "A workload identity and its ServiceAccount do not match",
			"Entra gives a pod a token only if the identity trusts the pod's ServiceAccount by namespace and name, and the pod asks with that identity's client ID. Nothing fails before the pod signs in.",
			"Correct serviceAccount, and set the account's annotation azure.workload.identity/client-id to !output workloadIdentities.NAME.clientId.", false},
		{AKSMaintenance, "Azure refuses the maintenance configuration",
			"There are three, each with a fixed name. A window has one kind of schedule, and real dates and times.",
			"Correct it as the message describes.", false},
		{AKSOutbound, "The cluster's outbound settings cannot work",
			"Each outbound type needs a certain network and load balancer, and an outbound address has 64,000 ports for all nodes.",
			"Change outboundType, or the setting that the message names.", false},
		{AKSPrivateCluster, "The private cluster's DNS settings cannot work",
			"The API server needs a private or a public name. A zone of your own has a fixed form of name, and only it allows fqdnSubdomain.",
			"Correct privateDNSZone, or the setting that the message names.", false},
		{AKSAutoscaler, "The autoscaler or node auto-provisioning cannot have this setting",
			"ARM takes the autoscaler's numbers and durations as any string, and refuses a wrong one only at apply. Auto-provisioning supports only some networks, and Linux.",
			"Correct the value, or remove one of the two settings.", false},
		{AKSChannel, "The upgrade channels do not go together, or with the cluster",
			"The channel node-image decides the nodes' channel too, SecurityPatch is for Linux, and AKS Automatic has fixed channels.",
			"Change or remove one of the channels.", false},
		{AKSPoolFeature, "A pool cannot have this setting, or two together",
			"FIPS, Trusted Launch, zones, gateways and others each work only with some sizes, systems and types of pool.",
			"Remove or change one of the two settings that the message names.", false},
		{AKSTier, "The cluster's tier or SKU does not allow this",
			"Cost analysis and AKS Automatic need a paid tier, and Automatic has features that cannot be turned off. The Free tier has up to 1000 nodes, and the others 5000.",
			"Set sku.tier to Standard, or remove the setting that the message names.", false},
		{AKSAddon, "An add-on lacks what it needs, or clashes with another setting",
			"Azure checks an add-on's settings, and whether it goes with the network and with other add-ons, only at apply.",
			"Add or remove the setting that the message names.", false},
		{AKSImport, "slipway import cannot take the file, or a part of it",
			"It reads one cluster as Azure's API or `az aks show` returns it, by the schema of one API version.",
			"Give it the whole response, with its id. Read what was left out before the first apply.", false},
	}
}
