package aks

// Network is a virtual network to create. The cluster's identity may join it;
// where the cluster declares none, a user-assigned one is created first.
type Network struct {
	// Name defaults to the cluster's, with -vnet.
	Name string `json:"name,omitempty"`
	CIDR string `json:"cidr,omitempty"`
	// IPv6CIDR is for a dual-stack cluster.
	IPv6CIDR string          `json:"ipv6Cidr,omitempty"`
	Subnets  []NetworkSubnet `json:"subnets,omitempty"`
}

// NetworkSubnet is a subnet of a [Network]. A [Pool] names it with Subnet or PodSubnet.
type NetworkSubnet struct {
	Name     string `json:"name,omitempty"`
	CIDR     string `json:"cidr,omitempty"`
	IPv6CIDR string `json:"ipv6Cidr,omitempty"`
	// Properties are ARM's, such as routeTable and serviceEndpoints, and are checked against its schema.
	Properties map[string]any `json:"properties,omitempty"`
}

// NetworkProfile is the cluster's network.
type NetworkProfile struct {
	// NetworkPlugin is "azure", "kubenet" or "none".
	NetworkPlugin string `json:"networkPlugin,omitempty"`
	// NetworkPluginMode is "overlay", or empty for pods that take addresses from a subnet.
	NetworkPluginMode string `json:"networkPluginMode,omitempty"`
	// NetworkPolicy is "azure", "calico", "cilium" or "none".
	NetworkPolicy string `json:"networkPolicy,omitempty"`
	// NetworkDataplane is "azure" or "cilium".
	NetworkDataplane string `json:"networkDataplane,omitempty"`

	PodCIDR      string `json:"podCidr,omitempty"`
	ServiceCIDR  string `json:"serviceCidr,omitempty"`
	DNSServiceIP string `json:"dnsServiceIP,omitempty"`
	// IPFamilies is "IPv4" and "IPv6" for dual stack, and PodCIDRs and ServiceCIDRs then have a range for each.
	IPFamilies   []string `json:"ipFamilies,omitempty"`
	PodCIDRs     []string `json:"podCidrs,omitempty"`
	ServiceCIDRs []string `json:"serviceCidrs,omitempty"`

	// OutboundType is "loadBalancer", "managedNATGateway", "userAssignedNATGateway", "userDefinedRouting" or "none".
	OutboundType string `json:"outboundType,omitempty"`
	// LoadBalancerSKU is "standard" or "basic".
	LoadBalancerSKU     string              `json:"loadBalancerSku,omitempty"`
	LoadBalancerProfile LoadBalancerProfile `json:"loadBalancerProfile,omitzero"`
}

// LoadBalancerProfile tunes outbound traffic through the cluster's load balancer.
type LoadBalancerProfile struct {
	ManagedOutboundIPs     ManagedOutboundIPs `json:"managedOutboundIPs,omitzero"`
	AllocatedOutboundPorts *int               `json:"allocatedOutboundPorts,omitempty"`
	IdleTimeoutInMinutes   int                `json:"idleTimeoutInMinutes,omitempty"`
}

// ManagedOutboundIPs says how many public addresses AKS creates.
type ManagedOutboundIPs struct {
	Count     int  `json:"count,omitempty"`
	CountIPv6 *int `json:"countIPv6,omitempty"`
}
