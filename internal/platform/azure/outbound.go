package azure

import (
	"slices"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	// portsPerAddress is how many outbound ports the nodes share for each public address.
	portsPerAddress = 64000
	portStep        = 8
)

func (n network) checkOutbound() {
	n.checkOutboundNetwork()
	n.checkOutboundProfiles()
	n.checkOutboundSources()
	n.checkOutboundPorts()
	n.checkIsolation()
	n.checkBasicLoadBalancer()
}

// nodeSubnet returns the subnet that the cluster is created in, or nil if AKS makes one or it is unknown.
func (c *Cluster) nodeSubnet() *tree.Node {
	if c.initial == nil || !given(c.initial.node.Get("vnetSubnetID")) {
		return nil
	}
	return c.initial.node.Get("vnetSubnetID")
}

// checkOutboundNetwork checks the outbound type against whose the network is (egress-outboundtype.md).
func (n network) checkOutboundNetwork() {
	outbound := n.profile.Get("outboundType")
	switch outbound.Str() {
	case "managedNATGateway", "managedNATGatewayV2":
		// nat-gateway.md; Azure's error ManagedNATGatewayWithCustomVNetNotAllowed.
		if subnet := n.nodeSubnet(); subnet != nil {
			n.clash(code.AKSOutbound, outbound, subnet, "the outboundType %s is only for a virtual network that AKS creates", outbound.Text).
				Hint("attach a NAT gateway to the subnet, and use userAssignedNATGateway")
		}
		// azure-cni-overlay.md
		if n.dualStack() && outbound.Text == "managedNATGateway" {
			n.clash(code.AKSOutbound, outbound, n.profile.Get("ipFamilies"), "the outboundType managedNATGateway carries only IPv4, and the cluster is dual-stack").
				Hint("use the outboundType loadBalancer")
		}
	case "block":
		if subnet := n.nodeSubnet(); subnet != nil {
			n.clash(code.AKSOutbound, outbound, subnet, "the outboundType block is only for a virtual network that AKS creates").
				Hint("use the outboundType none, and block the traffic with a network security group")
		}
	case "userAssignedNATGateway", "userDefinedRouting":
		// Azure's error UserAssignedNATGatewayWithManagedVNetNotAllowed.
		if n.managedVNet() && n.vnet == nil {
			n.refuse(code.AKSOutbound, outbound.Pos, "the outboundType %s needs a subnet of your own, and %s names none", outbound.Text, n.initial).
				Note(n.initial.node.Pos, "the pool is here").Hint("give each pool a subnet or a vnetSubnetID")
		}
	}
	if outbound.Str() != "userDefinedRouting" {
		return
	}
	// configure-kubenet.md; Azure's error OnlySupportedOnUserAssignedMSICluster.
	if n.model == modelKubenet && n.nodeSubnet() != nil {
		n.needUserAssigned(outbound, "kubenet with a route table of your own")
	}
	// Azure's error UDRWithNodePublicIPNotAllowed. The manual is silent.
	for _, p := range n.pools {
		if public := p.node.Get("enableNodePublicIP"); public.True() {
			n.log.Warn(code.AKSOutbound, public.Pos, "Azure may refuse public addresses on %s, since the outboundType is userDefinedRouting", p).Hint("remove enableNodePublicIP")
		}
	}
}

// outboundSetting returns the first entry of loadBalancerProfile that is about outbound traffic, or nil.
// The others, such as backendPoolType, also serve a cluster whose load balancer only takes traffic in.
func (n network) outboundSetting() *tree.Field {
	profile := n.profile.Get("loadBalancerProfile")
	keys := []string{"managedOutboundIPs", "outboundIPs", "outboundIPPrefixes", "allocatedOutboundPorts", "idleTimeoutInMinutes"}
	i := slices.IndexFunc(profile.Entries(), func(f tree.Field) bool { return slices.Contains(keys, f.Key) })
	if i < 0 {
		return nil
	}
	return &profile.Fields[i]
}

func (n network) checkOutboundProfiles() {
	outbound := get(n.profile, "outboundType")
	setting := n.outboundSetting()
	switch {
	case setting == nil || outbound == nil || mayBe(outbound, "loadBalancer"):
	case outbound.Text == "userDefinedRouting":
		// Azure's error InvalidUserDefinedRoutingWithLoadBalancerProfile (Azure/bicep-registry-modules#5759).
		n.clash(code.AKSOutbound, setting.Value, outbound, "loadBalancerProfile cannot set %s where the outboundType is userDefinedRouting", setting.Key).
			Hint("remove it: no traffic leaves through the load balancer")
	default:
		n.log.Warn(code.AKSOutbound, setting.Value.Pos, "%s is for the outboundType loadBalancer, and Azure may refuse it with %s", setting.Key, outbound.Text).Hint("remove it")
	}

	gateway := n.profile.Get("natGatewayProfile")
	balanced := outbound == nil && !n.automatic() || outbound.Str() == "loadBalancer" || outbound.Str() == "userDefinedRouting"
	if len(gateway.Entries()) > 0 && balanced {
		n.log.Warn(code.AKSOutbound, gateway.Pos, "natGatewayProfile has no use without a NAT gateway").Hint("set outboundType: managedNATGateway, or remove it")
	}
}

// checkOutboundSources only warns. configure-load-balancer-standard.md allows one kind of address at a time, and Azure has refused
// two (Azure/azure-cli#20693). But the max test of Microsoft's module in Azure/bicep-registry-modules deploys two.
func (n network) checkOutboundSources() {
	profile := n.profile.Get("loadBalancerProfile")
	var first *tree.Field
	for _, path := range [][]string{{"managedOutboundIPs", "count"}, {"outboundIPs", "publicIPs"}, {"outboundIPPrefixes", "publicIPPrefixes"}} {
		source := profile.Get(path...)
		switch {
		case !source.IsScalar() && len(source.Elements()) == 0:
		case first == nil:
			first = profile.Field(path[0])
		default:
			n.log.Warn(code.AKSOutbound, source.Pos, "Azure may refuse a load balancer with both %s and %s", first.Key, path[0]).Hint("keep one of the two")
		}
	}
	// configure-dual-stack.md
	managed := profile.Get("managedOutboundIPs", "countIPv6")
	if count, _ := managed.Int(); count > 0 && !n.dualStack() && !get(n.profile, "ipFamilies").HasUnknown() {
		n.log.Warn(code.AKSOutbound, managed.Pos, "countIPv6 is for a dual-stack cluster, and this is none").Hint("set ipFamilies: [IPv4, IPv6], or remove it")
	}
}

// outboundAddresses returns how many IPv4 addresses the load balancer sends from, or 0 if that is unknown.
func (n network) outboundAddresses() int64 {
	profile := n.profile.Get("loadBalancerProfile")
	own := get(profile, "outboundIPs", "publicIPs")
	managed := get(profile, "managedOutboundIPs", "count")
	if profile.Get("outboundIPPrefixes") != nil || unknown(own) || unknown(managed) || n.ignoresPart("properties", "networkProfile", "loadBalancerProfile") {
		return 0
	}
	count, _ := managed.Int()
	return max(count+int64(len(own.Elements())), 1)
}

// checkOutboundPorts follows configure-load-balancer-standard.md. Azure's errors are
// LoadBalancerProfileAllocatedOutboundPortsMustBeMultipleOfEight and InsufficientOutboundPorts.
func (n network) checkOutboundPorts() {
	node := n.profile.Get("loadBalancerProfile", "allocatedOutboundPorts")
	ports, _ := node.Int()
	if ports%portStep != 0 {
		n.refuse(code.AKSOutbound, node.Pos, "allocatedOutboundPorts is %d, which is no multiple of %d", ports, portStep).Hint("use %d", divideUp(ports, portStep)*portStep)
		return
	}
	addresses := n.outboundAddresses()
	if ports == 0 || addresses == 0 {
		return
	}
	room := portsPerAddress * addresses / ports
	_, most, upgrading := n.nodeTotals()
	const hint = "give the load balancer %d outbound addresses, or lower allocatedOutboundPorts"
	needed := divideUp(upgrading*ports, portsPerAddress)
	switch {
	case most > room:
		n.refuse(code.AKSOutbound, node.Pos, "at %d ports each, the outbound addresses serve %s, and the pools can have %d", ports, countNodes(room), most).Hint(hint, needed)
	case upgrading > room:
		n.log.Warn(code.AKSOutbound, node.Pos, "at %d ports each, the outbound addresses serve %s, and full pools in an upgrade have %d", ports, countNodes(room), upgrading).
			Hint(hint, needed)
	}
}

// checkIsolation checks a cluster that has no way out (concepts-network-isolated.md).
func (n network) checkIsolation() {
	outbound := n.profile.Get("outboundType")
	source := get(n.properties, "bootstrapProfile", "artifactSource")
	if outbound.Str() != "none" && outbound.Str() != "block" {
		return
	}
	if differs(source, "Cache") {
		n.log.Warn(code.AKSOutbound, outbound.Pos, "with the outboundType %s, nodes can start only if you give them a way to Microsoft's registry", outbound.Text).
			Hint("set bootstrapProfile: {artifactSource: Cache}")
		return
	}
	if n.model == modelKubenet {
		n.clash(code.AKSOutbound, n.profile.Get("networkPlugin"), outbound, "a network isolated cluster cannot use kubenet").Hint("use networkPlugin: azure")
	}
	if channel := n.properties.Get("autoUpgradeProfile", "nodeOSUpgradeChannel"); channel.Str() == "Unmanaged" {
		n.clash(code.AKSOutbound, channel, outbound, "a network isolated cluster cannot use the nodeOSUpgradeChannel Unmanaged").Hint("use NodeImage")
	}
	if p := n.firstPool((*agentPool).windows); p != nil {
		n.clash(code.AKSOutbound, p.node.Get("osType"), outbound, "a network isolated cluster cannot have Windows pools").Hint("remove %s", p)
	}
}

// checkBasicLoadBalancer reports the first setting that needs the standard one.
func (n network) checkBasicLoadBalancer() {
	sku := n.profile.Get("loadBalancerSku")
	if sku.Str() != "basic" {
		return
	}
	const hint = "use loadBalancerSku: standard"
	access := n.properties.Get("apiServerAccessProfile")
	byAddress := n.profile.Get("loadBalancerProfile", "backendPoolType").Str() == "NodeIP"
	outbound := n.profile.Get("outboundType")
	zoned := n.firstPool(func(p *agentPool) bool { return len(p.node.Get("availabilityZones").Elements()) > 0 })
	for _, needs := range []struct {
		holds bool
		what  string
	}{
		{len(n.pools) > 1, "more than one pool"},                                         // create-node-pools.md
		{zoned != nil, "availability zones"},                                             // Azure's error SLBRequiredForAvailabilityZone
		{access.Get("enablePrivateCluster").True(), "a private cluster"},                 // private-clusters.md
		{n.hasAuthorizedRanges(), "authorizedIPRanges"},                                  // api-server-authorized-ip-ranges.md
		{outbound != nil && differs(outbound, "loadBalancer"), "another outboundType"},   // egress-outboundtype.md
		{n.outboundSetting() != nil, "a loadBalancerProfile"},                            // Azure's error UnexpectedLoadBalancerSkuForCurrentOutboundConfiguration
		{byAddress, "the backendPoolType NodeIP"},                                        // configure-load-balancer-standard.md
		{n.autoProvisioning() != nil && n.nodeSubnet() != nil, "node auto-provisioning"}, // node-auto-provisioning.md
	} {
		if needs.holds {
			n.refuse(code.AKSOutbound, sku.Pos, "the basic load balancer does not allow %s", needs.what).Hint(hint)
			return
		}
	}
	// api-server-authorized-ip-ranges.md
	n.log.Warn(code.AKSOutbound, sku.Pos, "AKS no longer supports the basic load balancer").Hint(hint)
}
