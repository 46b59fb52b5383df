package azure

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file reads the virtual network that the block asks to have created.

const (
	// maxNetworkName is the limit under overlay, where the names become node labels
	// (concepts-network-azure-cni-overlay.md). Azure's own is a little higher.
	maxNetworkName = 63
	maxSubnetName  = 80
	// networkSuffix follows the cluster's name in the network's.
	networkSuffix = "-vnet"
)

// Name is a resource's name in Azure: Given, or else the cluster's with Suffix.
type Name struct {
	Given  *tree.Node
	Suffix string
}

// VirtualNetwork is a network to create.
type VirtualNetwork struct {
	Name Name
	// Ranges has the IPv4 range, and perhaps an IPv6 one.
	Ranges  []*tree.Node
	Subnets []Subnet
}

// Subnet is a part of a VirtualNetwork.
type Subnet struct {
	Name   string
	Ranges []*tree.Node
	// Properties are ARM's other ones, or nil.
	Properties *tree.Node

	node *tree.Node
}

func rangesOf(n *tree.Node) []*tree.Node {
	return slices.DeleteFunc([]*tree.Node{n.Get("cidr"), n.Get("ipv6Cidr")}, func(r *tree.Node) bool { return r == nil })
}

// readNetwork reads the network, and puts a reference in place of each subnet that is named.
func (c *compiler) readNetwork() {
	declared := c.spec.Get("network")
	if declared.Is(tree.Map) {
		c.vnet = &VirtualNetwork{Name: Name{Given: declared.Get("name"), Suffix: networkSuffix}, Ranges: rangesOf(declared)}
		c.checkNetworkName()
		for _, item := range c.named(declared.Get("subnets"), "subnets") {
			c.checkSubnetName(item.Get("name"))
			c.vnet.Subnets = append(c.vnet.Subnets, Subnet{Name: item.Get("name").Text, Ranges: rangesOf(item), Properties: item.Get("properties"), node: item})
		}
		c.addClusterIdentity(declared.Pos)
	}

	pools := c.spec.Get("properties", "agentPoolProfiles")
	if pools.Is(tree.List) {
		pools = pools.Rewrite(func(_ string, p *tree.Node) *tree.Node {
			return c.resolveSubnet(c.resolveSubnet(p, "subnet", "vnetSubnetID"), "podSubnet", "podSubnetID")
		})
		c.spec = withValue(c.spec, pools, "properties", "agentPoolProfiles")
	}
	if access := c.spec.Get("properties", "apiServerAccessProfile"); access.Get("subnet") != nil {
		access = c.resolveSubnet(access, "subnet", "subnetId")
		c.spec = withValue(c.spec, access, "properties", "apiServerAccessProfile")
		c.delegateToAKS(c.ownSubnet(access.Get("subnetId")))
	}
}

func isNetworkName(s string, limit int) bool {
	return len(s) <= limit && isName(strings.TrimRight(s, "_"), "-_.", limit)
}

const networkNameRule = "use at most %d letters, digits and - _ . that begin with a letter or digit, and end with one or with _"

func (c *compiler) checkNetworkName() {
	given := c.vnet.Name.Given
	switch {
	case given.Is(tree.String) && (len(given.Text) < 2 || !isNetworkName(given.Text, maxNetworkName)):
		c.log.Error(code.AKSName, given.Pos, "%q cannot be the name of the cluster's virtual network", given.Text).Hint(networkNameRule, maxNetworkName)
	case given == nil && len(c.name.Str()+networkSuffix) > maxNetworkName:
		c.log.Error(code.AKSName, c.spec.At("network"), "the network would be named %s, which is over %d characters", c.name.Str()+networkSuffix, maxNetworkName).
			Hint("set network.name")
	}
}

func (c *compiler) checkSubnetName(name *tree.Node) {
	if !isNetworkName(name.Text, maxSubnetName) {
		c.log.Error(code.AKSName, name.Pos, "Azure refuses the subnet name %q", name.Text).Hint(networkNameRule, maxSubnetName)
	}
}

// resolveSubnet replaces the name of a subnet, under key, with a reference under armKey.
func (c *compiler) resolveSubnet(owner *tree.Node, key, armKey string) *tree.Node {
	name := owner.Get(key)
	if name == nil {
		return owner
	}
	if id := owner.Get(armKey); id != nil {
		c.log.Error(code.Invalid, name.Pos, "%s and %s are both set", key, armKey).Note(id.Pos, "%s is set here", armKey).
			Hint("keep %s for a subnet under network, or %s for one that exists", key, armKey)
	}
	return owner.Without(key).Set(armKey, c.subnetID(name))
}

// subnetID returns a reference to the subnet of a name, or a refused value.
func (c *compiler) subnetID(name *tree.Node) *tree.Node {
	declared := get(c.spec, "network")
	listed := get(declared, "subnets")
	var names []string
	if c.vnet != nil {
		for _, s := range c.vnet.Subnets {
			if strings.EqualFold(s.Name, name.Str()) {
				return Reference{Kind: KindSubnet, Name: s.Name}.id(name.Pos)
			}
			names = append(names, s.Name)
		}
	}
	switch {
	case unknown(name) || unknown(listed) || len(names) < len(listed.Elements()):
	case declared == nil:
		c.log.Error(code.UnknownName, name.Pos, "there is no subnet %s: the cluster has no network", name.Text).
			Hint("add network: {cidr: 10.40.0.0/16, subnets: [{name: %s, cidr: 10.40.0.0/22}]}, or give the ID of a subnet that exists", name.Text)
	default:
		c.log.Error(code.UnknownName, name.Pos, "the network has no subnet %s", name.Text).Note(listed.At(), "its subnets are here").
			Hint("name %s", display.Some(names, 8)).Hint("%s", suggest.Hint(name.Text, names))
	}
	return tree.NewUnknown("", name.Pos)
}

// ownSubnet returns the subnet that a value refers to, or nil.
func (c *Cluster) ownSubnet(id *tree.Node) *Subnet {
	ref, ok := ReferenceIn(id)
	if !ok {
		return nil
	}
	return &c.vnet.Subnets[slices.IndexFunc(c.vnet.Subnets, func(s Subnet) bool { return s.Name == ref.Name })]
}

// delegateToAKS lets AKS put the API server into a subnet (api-server-vnet-integration.md).
func (c *compiler) delegateToAKS(s *Subnet) {
	if s == nil || s.Properties.Get("delegations") != nil {
		return
	}
	delegation := object().SetString("name", "aks").Set("properties", object().SetString("serviceName", arm.ClusterType))
	s.Properties = withValue(s.Properties, list(delegation), "delegations")
}

// addClusterIdentity gives an identity to a cluster that declares none. Unlike a
// system-assigned one it exists before the cluster, so it can be let into the network first.
func (c *compiler) addClusterIdentity(at tree.Pos) {
	if c.spec.Get("identity") != nil || get(c.spec, "properties", "servicePrincipalProfile") != nil {
		return
	}
	ids := tree.NewList(at, Reference{Kind: KindClusterIdentity}.id(at))
	c.spec = c.spec.Copy().Set("identity", tree.NewMap(at).SetString("type", "UserAssigned").Set("userAssignedIdentityIds", ids))
}

// checkOwnNetwork checks that the pools are in the network, and that the cluster can use it.
func (n network) checkOwnNetwork() {
	if n.vnet == nil {
		return
	}
	n.checkNetworkIdentity()
	for _, p := range n.pools {
		n.checkInNetwork(p)
		n.checkNodeSubnet(p)
	}
}

func (n network) checkNetworkIdentity() {
	kind := get(n.spec, "identity", "type")
	switch {
	case IsVariable(kind):
		n.log.Error(code.AKSVariable, kind.Pos, "with a network, the identity's type cannot be a !var: it decides when the role is given").
			Hint("write the value out")
	case !unknown(kind) && n.servicePrincipalOnly():
		n.log.Warn(code.AKSIdentity, n.properties.At("servicePrincipalProfile"), "Slipway cannot let a service principal into the network, since it knows only its client ID").
			Hint("use a managed identity, or give the principal Network Contributor on the network under access")
	}
}

func (n network) checkInNetwork(p *agentPool) {
	id := get(p.node, "vnetSubnetID")
	hint := "set its subnet"
	if len(n.vnet.Subnets) > 0 {
		hint = "add subnet: " + n.vnet.Subnets[0].Name
	}
	switch {
	case id == nil && p == n.initial:
		n.log.Error(code.AKSSubnet, p.node.Pos, "%s names no subnet, so AKS would create the cluster in a network of its own", p).
			Note(n.spec.At("network"), "the cluster's network is here").Hint("%s", hint)
	case id == nil && !n.managedVNet():
		n.log.Warn(code.AKSSubnet, p.node.Pos, "%s names no subnet, so Azure chooses one, and its addresses are not counted", p).Hint("%s", hint)
	case IsReference(id) && p == n.initial && n.adopted():
		n.log.Error(code.AKSSubnet, id.Pos, "the cluster exists, and cannot move into a network that is yet to be created").
			Note(n.spec.At("adopt"), "it is adopted here").Hint("remove network, and give each pool the vnetSubnetID that it has")
	}
}

// checkNodeSubnet checks what a subnet needs to hold nodes.
func (n network) checkNodeSubnet(p *agentPool) {
	id := p.node.Get("vnetSubnetID")
	s := n.ownSubnet(id)
	if s == nil {
		return
	}
	// use-byo-cni.md, azure-cni-powered-by-cilium.md; Azure's error SubnetIsDelegated.
	if delegations := s.node.Get("properties", "delegations"); len(delegations.Elements()) > 0 {
		n.log.Error(code.AKSSubnet, delegations.Pos, "subnet %s holds nodes, so it cannot be delegated", s.Name).Hint("delegate another subnet")
	}
	// egress-outboundtype.md; Azure's errors ExistingRouteTableNotAssociatedWithSubnet and SubnetNotAssociatedWithNATGateway.
	outbound := n.profile.Get("outboundType")
	needed := map[string]string{"userDefinedRouting": "routeTable", "userAssignedNATGateway": "natGateway"}[outbound.Str()]
	if needed != "" && get(s.Properties, needed) == nil {
		n.log.Error(code.AKSOutbound, s.node.Pos, "subnet %s has no %s, which the outboundType %s needs", s.Name, needed, outbound.Text).
			Note(outbound.Pos, "outboundType is set here").Hint("give the subnet properties: {%s: {id: ID}}", needed)
	}
	// configure-dual-stack.md
	if n.dualStack() && s.node.Get("ipv6Cidr") == nil {
		n.log.Error(code.AKSRange, s.node.Pos, "subnet %s has no IPv6 range, and the cluster is dual-stack", s.Name).
			Note(n.profile.At("ipFamilies"), "IPv6 is asked for here").Hint("give the network and the subnet an ipv6Cidr")
	}
}

// readOwnRanges returns the ranges of the network and those of its subnets, each checked against the other.
func (n network) readOwnRanges() (whole, subnets []addressRange) {
	if n.vnet == nil {
		return nil, nil
	}
	declared := n.spec.Get("network")
	for _, key := range []string{"cidr", "ipv6Cidr"} {
		outer, outerKnown := n.readOwnRange(declared, key, "virtual network")
		if outerKnown {
			whole = append(whole, outer)
		}
		for _, s := range n.vnet.Subnets {
			r, known := n.readOwnRange(s.node, key, "subnet")
			r.id = Reference{Kind: KindSubnet, Name: s.Name}.id(r.pos)
			switch {
			case !known || !n.checkSubnetSize(r):
			case declared.Get(key) == nil:
				n.log.Error(code.AKSRange, r.pos, "%s is IPv6, and the network has no such range", r).Hint("set network.ipv6Cidr")
			case outerKnown && (r.Bits() < outer.Bits() || !outer.Contains(r.Addr())):
				n.log.Error(code.AKSRange, r.pos, "%s is not within %s", r, outer).Note(outer.pos, "the network's range is here").
					Hint("move the subnet, or widen the network")
			default:
				subnets = append(subnets, r)
			}
		}
	}
	return whole, subnets
}

// readOwnRange reads a range that Azure is sent, and so must be exact.
func (n network) readOwnRange(owner *tree.Node, key, noun string) (addressRange, bool) {
	node := owner.Get(key)
	prefix, err := netip.ParsePrefix(node.Str())
	switch {
	case err != nil:
		return n.readRange(node, noun)
	case prefix.Addr().Is4() != (key == "cidr"):
		n.log.Error(code.AKSRange, node.Pos, "%s cannot be %s", key, node.Text).Hint("cidr takes the IPv4 range, and ipv6Cidr the IPv6 one")
	case prefix != prefix.Masked():
		n.log.Error(code.AKSRange, node.Pos, "the %s %s does not begin at the start of a /%d", noun, node.Text, prefix.Bits()).Hint("write %s", prefix.Masked())
	default:
		return addressRange{Prefix: prefix, noun: noun, pos: node.Pos}, true
	}
	return addressRange{}, false
}

// checkSubnetSize reports a subnet that Azure cannot create, and then returns false.
func (n network) checkSubnetSize(r addressRange) bool {
	switch {
	case r.is4() && r.Bits() > prefixFor(keptByAzure+1):
		n.log.Error(code.AKSRange, r.pos, "%s is too small: Azure keeps %d addresses of every subnet", r, keptByAzure).Hint("use a /29 or larger")
	case r.is6() && r.Bits() != 64:
		n.log.Error(code.AKSRange, r.pos, "%s is not a /64, as every IPv6 subnet of Azure's is", r).Hint("use a /64")
	default:
		return true
	}
	return false
}

// checkOutsideNetwork warns of a service or pod range that lies in the network, though in no subnet yet.
func (n network) checkOutsideNetwork(own, whole, subnets []addressRange) {
	for _, r := range own {
		overlaps := func(other addressRange) bool { return r.Overlaps(other.Prefix) }
		i := slices.IndexFunc(whole, overlaps)
		if i < 0 || slices.ContainsFunc(subnets, overlaps) {
			continue
		}
		at := r.pos
		if r.implied {
			at = whole[i].pos
		}
		n.log.Warn(code.AKSOverlap, at, "%s overlaps %s, so pods cannot reach that part of the network", r, whole[i]).
			Hint("move one of them: set networkProfile.serviceCidr, dnsServiceIP and podCidr to ranges that are free")
	}
}
